"""A coreset's weights on a pandas table. Only pandas output imports this module."""

from typing import Any

import pandas as pd

from .weighted_series import WeightedSeries


class WeightedFrame(pd.DataFrame, WeightedSeries):
    """A true DataFrame, since scikit-learn's steps keep the index of nothing else."""

    _metadata = ["series", "multipliers", "needs_weights"]  # noqa: RUF012

    def take(self, indices: Any, axis: Any = 0, **options: Any) -> Any:
        """Select rows with their weights, as a later search does for its folds."""
        part = super().take(indices, axis, **options)
        return self._with_series(part, indices) if axis in (0, "index") else part

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return WeightedSeries.__array__(self, dtype, copy)
