"""Full distance matrices, tile by tile."""

import math
from collections.abc import Callable, Iterator
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from .collection import Collection
from .distances import listed_costs, tile_costs
from .float32 import Error, in_float32, reaches
from .limits import check_all_pairs, check_matrix, check_search, pair_cells
from .metric import Metric
from .parallel import PAIR_CELLS, chunks, in_chunks, in_length_order, is_small
from .threads import count_threads, in_threads

# These constants change speed only.
# Tiles may travel to other processes, so they are larger than a fit's chunks.
_TILE_CELLS = 2**26
# A tile of this side stays in the cache while it is mirrored.
_MAX_TILE_SIDE = 256
# A smaller matrix is done in float64 before float32 would be set up.
_FEWEST_FLOAT32_CELLS = 2**21

Rows = np.ndarray | slice


class _Side(NamedTuple):
    """The series along one side of a tile, and their rows in the input."""

    rows: Rows
    series: Collection


def _doubtful_pairs(
    costs: np.ndarray, rows: Collection, columns: Collection, metric: Metric, diagonal: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of the costs that float32 could not measure."""
    error = Error.of(metric, rows, columns)
    doubtful = error.is_doubtful(costs)
    places = np.flatnonzero(np.triu(doubtful, 1) if diagonal else doubtful)
    down, across = np.divmod(places, len(columns))
    if len(places):  # small series beside large ones have errors as small
        reach = np.minimum(reaches(rows, metric)[down], reaches(columns, metric)[across])
        still = error.within(reach, metric).is_doubtful(costs[down, across])
        down, across = down[still], across[still]
    return down, across


def _tile(rows: Collection, columns: Collection, metric: Metric, diagonal: bool) -> np.ndarray:
    costs = tile_costs(rows, columns, metric, diagonal)
    if metric.middles is not None:
        down, across = _doubtful_pairs(costs, rows, columns, metric, diagonal)
        if 2 * len(down) > costs.size:
            costs = tile_costs(rows, columns, metric.in_float64(), diagonal)
        elif len(down):
            pairs = rows.take(down), columns.take(across)
            costs[down, across] = listed_costs(*pairs, metric.in_float64(), 1)
    if diagonal:
        costs = np.triu(costs, 1)
        costs += costs.T
    return metric.root(costs)


def _sides(series: Collection, other: Collection, metric: Metric) -> list[_Side]:
    """Cut series, in order of length, into collections with small buffers of their own."""
    order, typical = series.by_length(), other.lengths.mean()
    cells = metric.cells(series.lengths[order], typical) * series.n_channels
    side = min(math.sqrt(_TILE_CELLS / cells.mean()), _MAX_TILE_SIDE)
    parts = chunks(cells, in_chunks(side * (cells.mean() + PAIR_CELLS)), metric.n_lanes)
    return [_Side(rows, series.take(rows).compact()) for rows in in_length_order(order, parts)]


def _measure_tiles(tasks: Iterator[tuple], n_jobs: int | None) -> Iterator[np.ndarray]:
    """Yield each task's tile, from threads or from the workers of the user's joblib backend."""
    backend, _ = get_active_backend(prefer="threads")
    is_remote = not getattr(backend, "supports_sharedmem", False)
    if is_remote and backend.supports_return_generator and effective_n_jobs(n_jobs) > 1:
        workers = Parallel(effective_n_jobs(n_jobs), return_as="generator")
        return workers(delayed(_tile)(*task) for task in tasks)
    if (n_threads := count_threads(n_jobs)) > 1:
        return in_threads(lambda task: _tile(*task), tasks, n_threads)
    return starmap(_tile, tasks)


def distance_tiles(
    first: Collection, second: Collection | None, metric: Metric, n_jobs: int | None
) -> Iterator[tuple[Rows, Rows, np.ndarray]]:
    """Yield (rows, columns, distances) until the matrix is covered.

    With no `second`, it is the matrix within `first`, and each pair is measured once.
    """
    symmetric, second = second is None, first if second is None else second
    row_sides = _sides(first, second, metric)
    column_sides = row_sides if symmetric else _sides(second, first, metric)

    def pairs() -> Iterator[tuple[_Side, _Side]]:
        for number, side in enumerate(row_sides):
            yield from ((side, other) for other in column_sides[number * symmetric :])

    tasks = ((a.series, b.series, metric, a is b) for a, b in pairs())
    tiles = _measure_tiles(tasks, n_jobs if len(row_sides) * len(column_sides) > 1 else 1)
    for (a, b), tile in zip(pairs(), tiles, strict=True):
        yield a.rows, b.rows, tile
        if symmetric and a is not b:
            yield b.rows, a.rows, tile.T


def pairwise_distances(
    first: Collection,
    second: Collection | None,
    metric: Metric,
    n_jobs: int | None,
    dtype: Any = np.float64,
    advance: Callable[[int], Any] = lambda done: None,
) -> np.ndarray:
    """Return the matrix. `advance` is told how many more of its entries are done."""
    other = first if second is None else second
    shape = len(first), len(other)
    check_matrix(*shape, np.dtype(dtype).itemsize)
    longest = int(first.lengths.max()), int(other.lengths.max())
    cells = shape[0] * shape[1] * metric.cells(*longest) * first.n_channels
    if dtype == np.float32 and cells > _FEWEST_FLOAT32_CELLS:
        # Around the median, a few large series leave the many small ones their digits.
        middles = np.median(other.values[other.starts + other.lengths // 2], axis=0)
        metric = in_float32(metric, other, middles)
    if max(shape) <= _MAX_TILE_SIDE and is_small(cells):
        advance(shape[0] * shape[1])
        return np.ascontiguousarray(_tile(first, other, metric, second is None), dtype)
    if second is None:
        check_all_pairs(first, metric, "Use a sample, a window or DTWKNeighborsTransformer.")
    else:
        check_search(*shape, pair_cells(first, second, metric))
    out = np.empty(shape, dtype)
    for rows, columns, tile in distance_tiles(first, second, metric, n_jobs):
        if isinstance(rows, slice) or isinstance(columns, slice):
            out[rows, columns] = tile
        else:
            out[np.ix_(rows, columns)] = tile
        advance(tile.size)
    return out
