"""Distances and paths."""

import math
from typing import Any

import numpy as np

from .._boundary.parameters import check_dtype, check_metric, check_n_jobs
from .._boundary.public import public
from .._boundary.series import check_alike, check_comparable, check_range, read_one, read_series
from .._engine.pair import pair_cost, pair_path
from .._engine.pairwise import pairwise_distances
from .progress import counting

_FLOAT64 = np.dtype(np.float64)
# A cost outside these may come from bad values, so those are checked only then. Every form
# of input follows this one rule.
_SAFE_LOW, _SAFE_HIGH = 1e-250, math.inf


def _plain_channels(x: Any, y: Any) -> int:
    """Return the channel count of two float64 arrays that look like series, else 0.

    Such a pair goes straight to the kernel, which notices NaN and infinity itself.
    """
    if type(x) is type(y) is np.ndarray and x.dtype is y.dtype is _FLOAT64:
        if x.ndim == y.ndim == 1:
            return 1
        if x.ndim == y.ndim == 2 and len(x) >= x.shape[1] == y.shape[1]:
            return x.shape[1]
    return 0


def _read_pair(x: Any, y: Any) -> tuple[tuple[np.ndarray, np.ndarray, int], list[float]]:
    """Return the two series with their channel count, and the bounds of their values."""
    first, second = read_one(x, "x"), read_one(y, "y")
    bounds = check_alike(x=first, y=second)
    return (first.series[0], second.series[0], first.series.n_channels), bounds


@public
def dtw(x: Any, y: Any, *, p: float = 2, window: float | None = None, penalty: float = 0) -> float:
    """Return the DTW distance between two series.

    This is the least sum of ``||x[i] - y[j]|| ** p`` over a warping path, to the power
    ``1 / p``. All channels share one path.

    Parameters
    ----------
    x, y : array-like of shape (length,) or (length, n_channels)
        The series, of any two lengths. Trailing NaN is padding; a gap is an error.
    p : float, default=2
        The power, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series. The band widens by
        the difference of the lengths.
    penalty : float, default=0
        A cost that is added for each step off the diagonal, before the root is taken.

    Returns
    -------
    float
        The distance.

    Examples
    --------
    >>> from sklearn_dtw import dtw
    >>> dtw([0, 0, 1, 2], [0, 1, 2])
    0.0
    >>> dtw([0, 0, 3], [0, 3, 3], window=0)
    3.0
    >>> dtw([0, 0, 3], [0, 3, 3], penalty=2)
    2.0
    """
    metric, cost = check_metric(p, window, penalty), math.nan
    if n_channels := _plain_channels(x, y):
        cost = pair_cost(x, y, n_channels, metric)
    if not _SAFE_LOW < cost < _SAFE_HIGH:
        pair, bounds = _read_pair(x, y)
        cost = pair_cost(*pair, metric)
        if not _SAFE_LOW < cost < _SAFE_HIGH:
            check_range(metric.p, *bounds)
    return cost ** (1 / metric.p)


@public
def dtw_path(
    x: Any, y: Any, *, p: float = 2, window: float | None = None, penalty: float = 0
) -> tuple[np.ndarray, float]:
    """Return an optimal warping path between two series, and their distance.

    Parameters
    ----------
    x, y : array-like of shape (length,) or (length, n_channels)
        The series, as for :func:`dtw`.
    p : float, default=2
        The power, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series.
    penalty : float, default=0
        A cost that is added for each step off the diagonal, before the root is taken.

    Returns
    -------
    path : ndarray of int, of shape (n_steps, 2)
        The matched positions in `x` and `y`, from (0, 0) to the two last ones.
    distance : float
        The same as :func:`dtw`.

    Examples
    --------
    >>> from sklearn_dtw import dtw_path
    >>> path, distance = dtw_path([0, 0, 1], [0, 1, 1])
    >>> path.tolist(), distance
    ([[0, 0], [1, 0], [2, 1], [2, 2]], 0.0)
    """
    metric, cost = check_metric(p, window, penalty), math.nan
    if n_channels := _plain_channels(x, y):
        path, cost = pair_path(x, y, n_channels, metric)
    if not _SAFE_LOW < cost < _SAFE_HIGH:
        pair, bounds = _read_pair(x, y)
        path, cost = pair_path(*pair, metric)
        if not _SAFE_LOW < cost < _SAFE_HIGH:
            check_range(metric.p, *bounds)
    return path, cost ** (1 / metric.p)


@public
def pairwise_dtw(
    X: Any,
    Y: Any = None,
    *,
    p: float = 2,
    window: float | None = None,
    penalty: float = 0,
    dtype: Any = np.float64,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> np.ndarray:
    """Return the DTW distance between every two series.

    The matrix's size and its work have :doc:`limits </limits>`.

    Parameters
    ----------
    X : array of shape (n, length) or (n, length, n_channels), or list of series
        Series of any lengths. Trailing NaN is padding; a gap is an error.
    Y : array or list of series, default=None
        The series to compare with. By default, `X` itself.
    p : float, default=2
        The power, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float, default=0
        A cost that is added for each step off the diagonal, before the root is taken.
    dtype : {numpy.float64, numpy.float32}, default=numpy.float64
        The precision. With float32, the matrix is half as large and, for `p` of 1 or 2,
        takes half as long. Distances then have about six digits, whatever the data's offset.
    n_jobs : int, default=None
        Threads to use, or workers under :func:`joblib.parallel_config`.
    verbose : int, default=0
        If positive, show a progress bar.

    Returns
    -------
    ndarray of shape (len(X), len(Y))
        The distances.

    Examples
    --------
    >>> from sklearn_dtw import pairwise_dtw
    >>> pairwise_dtw([[0, 1], [0, 0, 1], [0, 4]])
    array([[0., 0., 3.],
           [0., 0., 3.],
           [3., 3., 0.]])
    """
    metric, n_jobs = check_metric(p, window, penalty), check_n_jobs(n_jobs)
    inputs = {"X": read_series(X)}
    if Y is not None and Y is not X:
        inputs["Y"] = read_series(Y, "Y")
    check_comparable(metric.p, **inputs)
    dtype = check_dtype(
        dtype, max(x.high for x in inputs.values()) - min(x.low for x in inputs.values())
    )
    first, second = inputs["X"].series, inputs["Y"].series if "Y" in inputs else None
    with counting("pairwise_dtw", verbose, len(first) * len(second or first), "pairs") as advance:
        return pairwise_distances(first, second, metric, n_jobs, dtype, advance)
