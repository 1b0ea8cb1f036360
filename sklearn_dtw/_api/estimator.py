"""The base of every estimator: the format in which it is saved."""

from typing import Any

from sklearn.base import BaseEstimator

from .migration import FORMAT, migrated


class SavedEstimator(BaseEstimator):
    """An estimator whose saved state has a format number, and opens in later releases."""

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrated(type(self), state))
