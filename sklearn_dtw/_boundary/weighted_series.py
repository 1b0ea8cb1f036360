"""The container that carries a coreset's weights through a Pipeline."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._warnings import warn
from .arrays import is_a, is_dask
from .public import public


class DroppedWeightsWarning(UserWarning):
    """A step that cannot use a coreset's weights received a :class:`WeightedSeries`.

    The step then works on all rows, unweighted: slower, but right.

    Examples
    --------
    >>> import warnings
    >>> from sklearn_dtw import DroppedWeightsWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", DroppedWeightsWarning)
    """


@public
class WeightedSeries:
    """Every row of a data set, with a multiplier for each that is zero off the coreset.

    :meth:`DTWCoresetSampler.fit_transform` returns one. This package's clusterers fit
    on its positive multipliers, times their own ``sample_weight``, and label all rows.
    Converting or iterating it drops the multipliers, with a
    :class:`DroppedWeightsWarning`.

    Parameters
    ----------
    series : array or list of series
        All rows.
    multipliers : array of shape (n_series,)
        What each row's weight is multiplied by.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_dtw import WeightedSeries
    >>> weighted = WeightedSeries(np.zeros((3, 5)), np.array([2.0, 0.0, 1.0]))
    >>> weighted.shape
    (3, 5)
    >>> weighted[1:].multipliers
    array([0., 1.])
    """

    needs_weights = False  # whether the multipliers were drawn for a `sample_weight`

    def __init__(self, series: Any, multipliers: Any) -> None:
        self.series = series
        self.multipliers = multipliers if is_dask(multipliers) else np.asarray(multipliers)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the series, or (n_series,) for a list."""
        return getattr(self.series, "shape", (len(self),))

    @property
    def ndim(self) -> int:
        """The number of axes in `shape`."""
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype:
        """The dtype of the series, or object for a list."""
        return getattr(self.series, "dtype", np.dtype(object))

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, key: Any) -> Any:
        """Return one series for an integer, and a WeightedSeries for several rows."""
        if isinstance(key, tuple):
            if len(key) != 2 or key[1] is not Ellipsis:
                raise IndexError("A WeightedSeries is indexed by rows only; see .series.")
            key = key[0]
        rows = (
            self.series.iloc if is_a(self.series, "pandas", "Series", "DataFrame") else self.series
        )
        if isinstance(key, int | np.integer):
            return rows[key]
        is_list = isinstance(rows, list)
        part = [rows[row] for row in np.arange(len(self))[key]] if is_list else rows[key]
        return self._with_series(part, key)

    def _with_series(self, series: Any, rows: Any = slice(None)) -> WeightedSeries:
        """Return other series with the multipliers of these rows."""
        return weighted(series, self.multipliers[rows], self.needs_weights)

    def __iter__(self) -> Iterator[Any]:
        self._warn()
        return (self[row] for row in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        self._warn()
        if is_dask(self.series):
            raise TypeError("This step would load a whole Dask array into memory.")
        if isinstance(self.series, list):
            return np.fromiter(self.series, dtype=object, count=len(self))
        return np.array(self.series, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"WeightedSeries(shape={self.shape})"

    @staticmethod
    def _warn() -> None:
        warn(
            "A step is dropping the coreset's weights and will use all rows. To give it the "
            "coreset alone, use the sampler's coreset_ and sample_weight_.",
            DroppedWeightsWarning,
        )


def weighted(series: Any, multipliers: Any, needs_weights: bool = False) -> WeightedSeries:
    """Attach multipliers to series. A pandas table stays one."""
    result = WeightedSeries(series, multipliers)
    if is_a(series, "pandas", "DataFrame"):
        from .weighted_frame import WeightedFrame

        result = WeightedFrame(series)  # type: ignore[call-arg]
        result.series, result.multipliers = series, multipliers
    result.needs_weights = needs_weights
    return result


def without_weights(data: Any) -> Any:
    """Return the rows, with a warning if that drops multipliers."""
    if isinstance(data, WeightedSeries):
        data._warn()
    return unwrap(data)[0]


def unwrap(data: Any) -> tuple[Any, Any]:
    """Return the rows, and their multipliers or None."""
    if isinstance(data, WeightedSeries):
        return data.series, data.multipliers
    return data, None
