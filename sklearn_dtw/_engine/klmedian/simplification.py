"""Simplification (Proposition 37): the best series of a few points, run by run."""

import math
from collections.abc import Callable

import numpy as np

from ..._kernels.klmedian import long_series
from ..._kernels.klmedian.simplification import Scratch, split_into_runs
from ..._kernels.vector import LANES
from ..collection import Collection, frozen, starts_of
from ..limits import check_simplification
from ..parallel import map_chunks
from .medians import power_centers

# These change speed only: what merging two runs costs, in table cells, and a chunk large enough
# that threads seldom wait for each other's small NumPy calls.
_CELLS_PER_MERGE, _CHUNK_SCALE = 2000, 4


def is_cubic(p: float, n_channels: int) -> bool:
    """Tell whether each run needs a search for its best point."""
    return p != 2 and (p, n_channels) != (1, 1)


def _shorten(series: Collection, length: int, p: float) -> np.ndarray:
    """Return `length` points for each of some longer series, end to end."""
    series = series.compact()  # the runs must tile the buffer, which may be reordered
    values, m, width = series.values, series.lengths.max(), length + -length % LANES
    by_vertex = is_cubic(p, series.n_channels)
    best, choices = np.empty((2, m * width))
    scratch = Scratch(best, choices, np.empty(width), np.empty(m), np.zeros(m, np.int64))
    sizes, vertices = np.empty((2, len(series), length), np.int64)
    split_into_runs(
        frozen(values), series.starts, series.lengths, p,
        True if p == 2 else None,
        None if p == 2 or by_vertex else tuple(np.empty((2, m), np.int64)),
        np.empty((m, m)) if by_vertex else None,
        scratch, sizes, vertices,
    )  # fmt: skip
    sizes = sizes.ravel()
    if p == 2:
        return np.add.reduceat(values, starts_of(sizes)) / sizes[:, None]
    picked = values[(series.starts[:, None] + vertices).ravel()]
    return power_centers(values, np.ones(len(values)), sizes, p, picked) if by_vertex else picked


def check_simplifiable(series: Collection, length: int, p: float) -> None:
    longest = int(series.lengths.max())
    if longest > length:
        check_simplification(longest, length, is_cubic(p, series.n_channels))


def _shorten_greedily(series: Collection, length: int, p: float) -> np.ndarray:
    """Return `length` points for each of some longer series, in time that is near linear."""
    series = series.compact()
    means, sizes = series.values.copy(), np.ones(len(series.values), np.int64)
    for start, stop in zip(series.starts, series.starts + series.lengths, strict=True):
        long_series.merge_runs(means[start:stop], length, sizes[start:stop])
    means, sizes = means[sizes > 0], sizes[sizes > 0]
    return means if p == 2 else power_centers(series.values, np.ones(sizes.sum()), sizes, p, means)


def _shorten_rows(
    shorten: Callable[[Collection, int, float], np.ndarray],
    series: Collection,
    out: Collection,
    p: float,
    cells: np.ndarray,
    n_jobs: int | None,
) -> None:
    """Write shortened series into the steps of `out`, whose series are equally long."""

    def shorten_chunk(rows: slice) -> None:
        out.values[out.take(rows).steps()] = shorten(series.take(rows), int(out.lengths[0]), p)

    if len(series):
        map_chunks(shorten_chunk, cells, n_jobs, _CHUNK_SCALE, multiple=1)


def simplify_all(
    series: Collection, length: int, p: float, n_jobs: int | None, greedy_above: float = math.inf
) -> Collection:
    """Simplify each series: optimally or, if it has over `greedy_above` steps, greedily."""
    is_longer, is_greedy = series.lengths > length, series.lengths > greedy_above
    lengths, rows = np.minimum(series.lengths, length), np.flatnonzero(~is_longer)
    simple = Collection.end_to_end(np.empty((lengths.sum(), series.n_channels)), lengths)
    simple.values[simple.take(rows).steps()] = series.take(rows).compact().values
    if len(rows := np.flatnonzero(is_longer & ~is_greedy)):
        check_simplifiable(series.take(rows), length, p)
    lengths = series.lengths[rows]
    cells = lengths**2 * (length / 2 + 8 + is_cubic(p, series.n_channels) * lengths / 2)
    _shorten_rows(_shorten, series.take(rows), simple.take(rows), p, cells, n_jobs)
    rows = np.flatnonzero(is_longer & is_greedy)
    cells = _CELLS_PER_MERGE * series.lengths[rows]
    _shorten_rows(_shorten_greedily, series.take(rows), simple.take(rows), p, cells, n_jobs)
    return simple


def count_turns(series: np.ndarray, swings: np.ndarray) -> int:
    """Return the most rises and falls in a channel that exceed that channel's swing."""
    return long_series.count_turns(frozen(series), swings)
