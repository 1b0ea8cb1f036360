"""What keeps a clusterer's results for a Dask array on the workers."""

from typing import Any

import numpy as np
from sklearn.base import TransformerMixin

from .._boundary.arrays import is_dask
from .._boundary.weighted_series import unwrap


class LazyLabels:
    """Gathers lazy `labels_` when they are first read, or when the model is saved.

    It is no property, since a notebook reads every property to display a model.
    """

    def _store_labels(self, labels: Any) -> None:
        for name in "labels_", "_lazy_labels":
            vars(self).pop(name, None)
        setattr(self, "_lazy_labels" if is_dask(labels) else "labels_", labels)

    def _gather_labels(self) -> None:
        if (lazy := vars(self).get("_lazy_labels")) is not None:
            self._store_labels(lazy.compute())

    def __getattr__(self, name: str) -> Any:
        if name == "labels_":
            self._gather_labels()
        return object.__getattribute__(self, name)

    def __getstate__(self) -> Any:
        self._gather_labels()
        return super().__getstate__()


class _InContainer(TransformerMixin):
    """scikit-learn puts the result of this `transform` in the container of `set_output`."""

    def transform(self, X: Any) -> Any:
        return self._distances(X)


class _ExceptForDask:
    """scikit-learn leaves these methods alone, since this class does not derive from its mixin."""

    def transform(self: Any, X: Any) -> np.ndarray:
        """Return the distances (n, n_clusters) from each series to each centre.

        For a Dask array the result is a lazy Dask array, whatever ``set_output`` says.
        """
        return self._distances(X) if is_dask(unwrap(X)[0]) else _InContainer.transform(self, X)

    def fit_transform(self: Any, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, with the arguments of :meth:`fit`, and return the distances to the centres."""
        # Unwrapped, a DataFrame passes its index on to the result.
        return self.fit(X, sample_weight=sample_weight).transform(unwrap(X)[0])


class LazyTransform(_ExceptForDask, _InContainer):
    """Gives a class with `_distances` a `transform` whose lazy results stay lazy."""
