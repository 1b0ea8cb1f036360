"""The cost and path of a single pair. Both give a NaN cost for unclean values."""

import numpy as np

from .._kernels import pair as kernels
from .._kernels.vector import LANES
from .collection import flat
from .limits import MAX_PATH_CELLS, check_path_table
from .metric import Metric


def pair_cost(x: np.ndarray, y: np.ndarray, n_channels: int, metric: Metric) -> float:
    if len(x) > len(y):  # the lanes share out the second series
        x, y = y, x
    return kernels.pair_cost(flat(x), flat(y), *metric.form(n_channels))


def pair_path(
    x: np.ndarray, y: np.ndarray, n_channels: int, metric: Metric
) -> tuple[np.ndarray, float]:
    n, m = len(x), len(y)
    if n * m > MAX_PATH_CELLS:
        # The lanes either split the whole table, or one of them holds the band.
        check_path_table(n, m, min(n * m / LANES, metric.cells(n, m)))
    return kernels.pair_path(flat(y), flat(x), *metric.form(n_channels))
