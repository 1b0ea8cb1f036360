"""Full distance matrices, tile by tile."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from .collection import Collection
from .distances import tile_costs
from .limits import check_matrix
from .metric import Metric
from .parallel import CHUNK_CELLS, PAIR_CELLS, chunks, in_length_order
from .threads import count_threads

# Tiles may travel to other processes, so they are larger than a fit's chunks.
_TILE_CELLS = 4 * CHUNK_CELLS
# A tile of this side stays in the cache while it is mirrored.
_MAX_TILE_SIDE = 256


Rows = np.ndarray | slice


class Band(NamedTuple):
    rows: Rows
    series: Collection


def _tile(rows: Collection, columns: Collection, metric: Metric, diagonal: bool) -> np.ndarray:
    costs = tile_costs(rows, columns, metric, diagonal)
    if diagonal:
        costs = np.triu(costs, 1)
        costs += costs.T
    return metric.root(costs)


def _bands(series: Collection, other: Collection, metric: Metric) -> list[Band]:
    """Cut series, in order of length, into collections with small buffers of their own."""
    order, typical = series.by_length(), other.lengths.mean()
    cells = metric.cells(series.lengths[order], typical) * series.n_channels
    side = min(math.sqrt(_TILE_CELLS / cells.mean()), _MAX_TILE_SIDE)
    rows = in_length_order(order, chunks(cells, side * (cells.mean() + PAIR_CELLS)))
    return [Band(part, series.take(part).compact()) for part in rows]


def _pool(n_jobs: int | None) -> Parallel | None:
    """Return threads, or the workers of a backend that the user chose; None for just one."""
    backend, _ = get_active_backend(prefer="threads")
    # Tiles are returned as they finish, not written in place, so that workers can be remote.
    is_remote = (
        not getattr(backend, "supports_sharedmem", False) and backend.supports_return_generator
    )
    count = effective_n_jobs(n_jobs) if is_remote else count_threads(n_jobs)
    if count == 1:
        return None
    return Parallel(count, backend=None if is_remote else "threading", return_as="generator")


def distance_tiles(
    first: Collection, second: Collection | None, metric: Metric, n_jobs: int | None
) -> Iterator[tuple[Rows, Rows, np.ndarray]]:
    """Yield (rows, columns, distances) until the matrix is covered.

    With no `second`, it is the matrix within `first`, and each pair is measured once.
    """
    symmetric, second = second is None, first if second is None else second
    row_bands = _bands(first, second, metric)
    column_bands = row_bands if symmetric else _bands(second, first, metric)

    def pairs() -> Iterator[tuple[Band, Band]]:
        for number, band in enumerate(row_bands):
            yield from ((band, other) for other in column_bands[number * symmetric :])

    tasks = (delayed(_tile)(a.series, b.series, metric, a is b) for a, b in pairs())
    if len(row_bands) * len(column_bands) > 1 and (pool := _pool(n_jobs)) is not None:
        tiles = pool(tasks)
    else:
        tiles = (function(*arguments) for function, arguments, _ in tasks)
    for (a, b), tile in zip(pairs(), tiles, strict=True):
        yield a.rows, b.rows, tile
        if symmetric and a is not b:
            yield b.rows, a.rows, tile.T


def pairwise_distances(
    first: Collection, second: Collection | None, metric: Metric, n_jobs: int | None
) -> np.ndarray:
    other = first if second is None else second
    shape = len(first), len(other)
    check_matrix(*shape)
    if max(shape) <= _MAX_TILE_SIDE and first.values.size * other.values.size < CHUNK_CELLS:
        return np.ascontiguousarray(_tile(first, other, metric, second is None))
    out = np.empty(shape)
    for rows, columns, tile in distance_tiles(first, second, metric, n_jobs):
        if isinstance(rows, slice) or isinstance(columns, slice):
            out[rows, columns] = tile
        else:
            out[np.ix_(rows, columns)] = tile
    return out
