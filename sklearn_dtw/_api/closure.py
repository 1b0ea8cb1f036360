"""The metric closure of a distance matrix."""

from typing import Any

import numpy as np

from .._boundary.arrays import as_floats
from .._boundary.public import public
from .._engine.klmedian.closure import closure
from .._engine.limits import check_closure


@public
def metric_closure(distances: Any) -> np.ndarray:
    """Return the length of the shortest chain between every two points.

    DTW breaks the triangle inequality. Its closure keeps it. Without a window or a penalty,
    the closure is smaller by a factor of at most ``(2 * length) ** (1 / p)``; with either, no
    such bound is claimed. The time is cubic in the points.

    Parameters
    ----------
    distances : array-like of shape (n, n)
        Non-negative distances, for at most 5,000 points. Zero is a distance like any
        other, and infinity is no direct link.

    Returns
    -------
    ndarray of shape (n, n)
        The closure.

    Examples
    --------
    >>> from sklearn_dtw import metric_closure
    >>> metric_closure([[0, 0, 5], [0, 0, 1], [5, 1, 0]])
    array([[0., 0., 1.],
           [0., 0., 1.],
           [1., 1., 0.]])
    """
    n_points = max(np.shape(distances), default=0)
    check_closure(n_points, "Use a sample or a coreset (DTWCoresetSampler).")
    table = as_floats(distances, "distances")
    if table.shape != (n_points, n_points) or n_points == 0:
        raise ValueError(f"distances must be a square matrix; got shape {table.shape}.")
    if not (table >= 0).all():
        row, column = np.argwhere(~(table >= 0))[0]
        raise ValueError(
            f"distances must be non-negative, but row {row}, column {column} is "
            f"{table[row, column]}."
        )
    return closure(table)
