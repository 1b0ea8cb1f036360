"""The cost and path of a single pair. Both give a NaN cost for unclean values."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numba
import numpy as np

from .._kernels import pair as kernels
from .._kernels.vector import LANES
from .collection import flat
from .limits import check_path_table
from .metric import Metric
from .parallel import LONG_CALL_CELLS
from .threads import interruptibly


@lru_cache(maxsize=256)
def _compiled(metric: Metric, n_channels: int, with_path: bool) -> tuple[Callable[..., Any], Any]:
    """Return a kernel's machine code and settings. Looking them up outlasts a short pair.

    The code checks no types: it must be given flat, contiguous float64 arrays.
    """
    series, settings = flat(np.empty(1)), metric.for_kernels(n_channels, records_moves=with_path)
    examples = series, series, settings, *[np.empty((1, 2), np.int64)] * with_path
    kernel: Any = kernels.pair_path if with_path else kernels.pair_cost
    return kernel.compile(tuple(map(numba.typeof, examples))), settings


def pair_cost(x: np.ndarray, y: np.ndarray, n_channels: int, metric: Metric) -> float:
    if len(x) > len(y):  # the lanes share out the second series
        x, y = y, x
    kernel, settings = _compiled(metric, n_channels, False)
    if x.size * len(y) > LONG_CALL_CELLS:
        kernel = partial(interruptibly, kernel)
    return kernel(x.ravel(), y.ravel(), settings)


def pair_path(
    x: np.ndarray, y: np.ndarray, n_channels: int, metric: Metric
) -> tuple[np.ndarray, float]:
    n, m = len(x), len(y)
    kernel, settings = _compiled(metric, n_channels, True)
    if x.size * m > LONG_CALL_CELLS:
        # The lanes either split the whole table, or one of them holds the band.
        check_path_table(n, m, min(n * m / LANES, metric.cells(n, m)))
        kernel = partial(interruptibly, kernel)
    path = np.empty((n + m, 2), np.int64)
    start, cost = kernel(y.ravel(), x.ravel(), settings, path)
    return path[start:], cost
