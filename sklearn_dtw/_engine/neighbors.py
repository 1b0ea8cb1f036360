"""Exact nearest neighbours, a few queries at a time."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._kernels import neighbors as kernels
from .._kernels.costs import PRUNED
from .collection import Collection, starts_of
from .distances import tile_costs
from .float32 import Error, in_float32
from .limits import MAX_EDGES, check_edges, check_search, pair_cells
from .metric import SLACK, Metric
from .pairwise import pairwise_distances
from .parallel import map_chunks
from .resampling import resampled, sketch_length

# With a band under this share of the table, the bounds are the better guess.
_NARROW = 0.2
# Envelopes are built for each chunk of queries, so chunks should not be tiny.
_CHUNK_SCALE = 16
# Counting at least this for each pair keeps a chunk's table of bounds at 2**17 entries.
_FEWEST_PAIR_CELLS = 2048
# With fewer references for each neighbour, float32 would rule out too few.
_FEWEST_REFERENCES = 16
# The share of its table that a pair counts for against the limit, as pruning skips most.
_UNPRUNED = 0.1
# Queries, and references, from which the size of a radius graph is estimated.
_SAMPLE_ROWS = 256


class _Edges(NamedTuple):
    """The neighbours of some queries, end to end."""

    rows: np.ndarray
    sizes: np.ndarray
    columns: np.ndarray
    distances: np.ndarray


@dataclass(frozen=True)
class _Search:
    references: Collection  # in order of length
    metric: Metric
    fast: Metric  # the same in float32, where that pays
    sketches: Collection | None

    def _bounds(self, queries: Collection) -> np.ndarray:
        out = np.empty((len(queries), len(self.references)))
        settings = self.metric.for_kernels(queries.n_channels, None)
        kind = self.metric.without_window().with_penalty(0).recurrence(queries.n_channels)
        kernels.lower_bounds(queries.packed, self.references.packed, settings, kind, out)
        return out

    def _measure(
        self,
        queries: Collection,
        metric: Metric,
        wanted: np.ndarray,
        limits: np.ndarray,
        out: np.ndarray,
    ) -> None:
        settings = metric.for_kernels(queries.n_channels, PRUNED)
        kernels.wanted_costs(queries.packed, self.references.packed, settings, wanted, limits, out)

    def _likely_nearest(self, queries: Collection, bounds: np.ndarray, count: int) -> np.ndarray:
        """Return, for each query, whole vectors of references that are probably the nearest."""
        guesses, lanes = bounds, self.fast.n_lanes
        if self.sketches is not None:
            short = resampled(queries, int(self.sketches.lengths[0]))
            guesses = tile_costs(short, self.sketches, self.fast.without_window())
        size = min(-(-2 * count // lanes) * lanes, bounds.shape[1])
        return np.argpartition(guesses, size - 1, axis=1)[:, :size]

    def costs(self, queries: Collection, count: int, limit: float) -> np.ndarray:
        """Return costs that are exact up to the limit or the `count`-th least."""
        bounds, error = self._bounds(queries), Error.of(self.fast, queries, self.references)
        costs, limits = np.full(bounds.shape, np.inf), np.full(len(queries), limit)
        done = np.zeros(bounds.shape, dtype=bool)
        if count:
            best = self._likely_nearest(queries, bounds, count)
            np.put_along_axis(done, best, True, axis=1)
            self._measure(queries, self.fast, done, limits, costs)
            limits = np.sort(np.take_along_axis(costs, best, axis=1))[:, count - 1]
        limits = np.where(limits < error.largest, SLACK * error.widened(limits), np.inf)
        self._measure(queries, self.fast, (bounds <= limits[:, None]) & ~done, limits, costs)
        if error.share:  # those that float32 could not rule out are measured again
            least = np.partition(costs, count - 1, axis=1)[:, count - 1]
            limits = np.where(least < error.largest, error.widened(least), np.inf)
            self._measure(queries, self.metric, costs <= limits[:, None], limits, costs)
        return np.where(costs <= limits[:, None], costs, np.inf)


def _estimated_edges(
    queries: Collection, references: Collection, radius: float, metric: Metric, n_jobs: int | None
) -> float:
    """Estimate the size of a radius graph from the distances between two samples."""
    rng = np.random.default_rng(0)
    first, second = (
        one.take(rng.permutation(len(one))[:_SAMPLE_ROWS]) for one in (queries, references)
    )
    share = (pairwise_distances(first, second, metric, n_jobs) <= radius).mean()
    return share * len(queries) * len(references)


def _check_limits(
    queries: Collection,
    references: Collection,
    count: int,
    radius: float | None,
    metric: Metric,
    n_jobs: int | None,
) -> None:
    if radius is None:
        check_edges(len(queries) * count)
    check_search(len(queries), len(references), _UNPRUNED * pair_cells(queries, references, metric))
    if radius is not None and len(queries) * len(references) > MAX_EDGES:
        check_edges(_estimated_edges(queries, references, radius, metric, n_jobs))


def _in_query_order(found: list[_Edges], n_queries: int) -> tuple[np.ndarray, ...]:
    """Join the chunks' edges, and let go of each chunk once it is copied."""
    sizes = np.empty(n_queries, np.int64)
    for part in found:
        sizes[part.rows] = part.sizes
    starts = starts_of(sizes)
    columns, distances = np.empty(sizes.sum(), np.int32), np.empty(sizes.sum())
    while found:
        part = found.pop()
        places = np.repeat(starts[part.rows] - starts_of(part.sizes), part.sizes)
        places += np.arange(len(places))
        columns[places], distances[places] = part.columns, part.distances
    return sizes, columns, distances


def find_neighbors(
    queries: Collection,
    references: Collection,
    count: int,
    radius: float | None,
    metric: Metric,
    n_jobs: int | None,
    advance: Callable[[int], Any] = lambda done: None,
) -> tuple[np.ndarray, ...]:
    """Return each query's number of neighbours, then all of those and their distances.

    Neighbours are all references within `radius` or, without one, the `count` nearest.
    `advance` is told how many more queries are done.
    """
    _check_limits(queries, references, count, radius, metric, n_jobs)
    lock, n_edges = threading.Lock(), 0
    query_order = np.argsort(queries.lengths, stable=True)
    order = np.argsort(references.lengths, stable=True)
    length, ordered = int(references.lengths.mean()), references.take(order)
    sketches = None
    if radius is None and metric.cells(length, length) > _NARROW * length**2:
        sketches = resampled(ordered, sketch_length(length))
    # A radius keeps most of what it measures, and all that is kept is measured in float64.
    is_selective = radius is None and len(references) > _FEWEST_REFERENCES * count
    search = _Search(
        ordered, metric, in_float32(metric, references) if is_selective else metric, sketches
    )
    with np.errstate(over="ignore"):
        limit = np.inf if radius is None else float(np.float64(radius) ** metric.p)

    def search_part(part: slice) -> _Edges:
        nonlocal n_edges
        rows = query_order[part]
        costs = search.costs(queries.take(rows), count if radius is None else 0, limit)
        near, columns = np.nonzero(costs < np.inf)
        distances, columns = metric.root(costs[near, columns]), order[columns]
        ranking = np.lexsort((columns, distances, near))
        if radius is None:
            ranking = ranking[np.arange(len(near)) - np.searchsorted(near, near) < count]
        else:
            ranking = ranking[distances[ranking] <= radius]
        with lock:
            n_edges += len(ranking)
            check_edges(n_edges)  # in case the estimate was too low
            advance(len(rows))
        sizes = np.bincount(near[ranking], minlength=len(rows))
        return _Edges(rows, sizes, columns[ranking].astype(np.int32), distances[ranking])

    cells = metric.cells(queries.lengths[query_order], length) * queries.n_channels
    cells = np.maximum(cells, _FEWEST_PAIR_CELLS) * len(references)
    return _in_query_order(map_chunks(search_part, cells, n_jobs, _CHUNK_SCALE), len(queries))
