"""Exact nearest neighbours, a few queries at a time."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from .._kernels.neighbors import find_candidates
from .collection import Collection, starts_of
from .distances import listed_costs, tile_costs
from .float32 import ROUGH, Error, in_float32
from .limits import MAX_EDGES, check_edges, check_search, pair_cells
from .metric import SLACK, Metric
from .pairwise import pairwise_distances
from .parallel import chunks, map_chunks
from .resampling import resampled, sketch_length

# These constants change speed only.
# Each chunk of queries loads all references. So chunks are large, and take queries this many
# at a time, unless that would leave the threads too few chunks.
_CHUNK_SCALE, _CHUNK_QUERIES, _FEWEST_CHUNKS = 64, 64, 16
# Counting at least this for each pair bounds the room that one call's candidates take.
_FEWEST_PAIR_CELLS = 2048
# A chunk has at most this many pairs, all of which are candidates if they are tied.
_MOST_PAIRS = 2**22
# For fewer queries, putting like references side by side takes longer than it saves.
_FEWEST_QUERIES_TO_ORDER = 16
# References are compared by this many means, within lengths that differ by up to this factor.
_FEATURE_STEPS, _LENGTH_RATIO = 12, 1.1
# Vectors of references that a query meets first, beyond those that its neighbours would fill.
_FIRST_VECTORS = 3
# With fewer references for each neighbour, float32 would rule out too few.
_FEWEST_REFERENCES = 16
# The share of queries for which it may be too coarse.
_MOST_BLURRED = 0.1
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


def _like_beside_like(series: Collection) -> np.ndarray:
    """Return an order in which a vector holds similar series, which are ruled out together."""
    features = resampled(series, _FEATURE_STEPS).values.reshape(len(series), -1)
    order = KDTree(features).indices
    sizes = np.log(series.lengths[order]) // math.log(_LENGTH_RATIO)
    return order[np.argsort(sizes, stable=True)]


@dataclass(frozen=True)
class _Search:
    references: Collection
    metric: Metric
    fast: Metric  # the same in float32, where that pays
    count: int  # of neighbours, or 0 for all within the limit
    limit: float

    @cached_property
    def _sketches(self) -> Collection:
        """Return a sketch of one reference in each vector."""
        some = self.references.take(slice(None, None, self.fast.n_lanes))
        return resampled(some, sketch_length(int(some.lengths.mean())))

    def _passes(self, queries: Collection) -> list[np.ndarray]:
        """Return which vectors meet which queries. The likely ones go first, to set a low limit."""
        lanes = self.fast.n_lanes
        likely = np.zeros((-(-len(self.references) // lanes), len(queries)), dtype=bool)
        size = _FIRST_VECTORS + self.count // lanes
        if not self.count or size >= len(likely):
            return [~likely]
        short = resampled(queries, int(self._sketches.lengths[0]))
        guesses = tile_costs(self._sketches, short, self.fast.without_window())
        np.put_along_axis(likely, guesses.argpartition(size, axis=0)[:size], True, axis=0)
        return [likely, ~likely]

    def _listed(
        self, queries: Collection, part: slice, wanted: np.ndarray, heaps: np.ndarray, error: Error
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Run `find_candidates` on some of the references."""
        references, (factor, pad) = self.references.take(part), error.margin
        settings = self.fast.for_kernels(queries.n_channels, shares_rows=True)
        kind = self.fast.without_window().with_penalty(0).recurrence(queries.n_channels)
        room = len(queries) * len(references)
        pairs, costs = np.empty((2, room), np.int32), np.empty(room)
        size = find_candidates(
            queries.packed, references.packed, settings, kind, wanted, (SLACK * factor, pad),
            heaps, self.count > 0, pairs, costs,
        )  # fmt: skip
        return pairs[0, :size].copy(), pairs[1, :size] + part.start, costs[:size].copy()

    def candidates(self, queries: Collection) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return queries, references and exact costs of pairs among which are all neighbours."""
        error, lanes = Error.of(self.fast, queries, self.references), self.fast.n_lanes
        heaps = np.full((len(queries), self.count or 1), self.limit)
        cells = _pair_cells(queries.lengths[-1], self.references, self.metric) * len(queries)
        parts, found = chunks(cells, _CHUNK_SCALE, lanes), []
        for wanted in self._passes(queries):
            found += [
                self._listed(queries, part, wanted[part.start // lanes :], heaps, error)
                for part in parts
            ]
            # Beside much larger series, float32 rules out too little; far away, it is wrong.
            is_blurred = error.is_doubtful(heaps[:, 0], ROUGH).mean() > _MOST_BLURRED
            if is_blurred or heaps.max() > error.largest:
                return replace(self, fast=self.metric).candidates(queries)
        near, columns, costs = map(np.concatenate, zip(*found, strict=True))
        limits = SLACK * error.widened(heaps[near, 0])
        kept = np.flatnonzero(costs <= limits)
        near, columns, costs = near[kept], columns[kept], costs[kept]
        if self.fast is not self.metric:
            pairs = queries.take(near), self.references.take(columns)
            costs = listed_costs(*pairs, self.metric, 1, limits[kept])
        return near, columns, costs


def _pair_cells(length: int, series: Collection, metric: Metric) -> np.ndarray:
    return np.maximum(metric.cells(series.lengths, length) * series.n_channels, _FEWEST_PAIR_CELLS)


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
    if len(queries) >= _FEWEST_QUERIES_TO_ORDER:
        order = _like_beside_like(references)
    else:
        order = np.argsort(references.lengths, stable=True)
    # A radius keeps most of what it measures, and all that is kept is measured in float64.
    is_selective = radius is None and len(references) > _FEWEST_REFERENCES * count
    fast = in_float32(metric, references) if is_selective else metric
    with np.errstate(over="ignore"):
        limit = np.inf if radius is None else float(np.float64(radius) ** metric.p)
    search = _Search(references.take(order), metric, fast, count if radius is None else 0, limit)

    def search_part(part: slice) -> _Edges:
        nonlocal n_edges
        rows = query_order[part]
        near, columns, costs = search.candidates(queries.take(rows))
        distances, columns = metric.root(costs), order[columns]
        ranking = np.lexsort((columns, distances, near))
        if radius is None:
            places = np.arange(len(near)) - starts_of(np.bincount(near))[near[ranking]]
            ranking = ranking[places < count]
        else:
            ranking = ranking[distances[ranking] <= radius]
        with lock:
            n_edges += len(ranking)
            check_edges(n_edges)  # in case the estimate was too low
            advance(len(rows))
        sizes = np.bincount(near[ranking], minlength=len(rows))
        return _Edges(rows, sizes, columns[ranking].astype(np.int32), distances[ranking])

    cells = _pair_cells(int(references.lengths.mean()), queries.take(query_order), metric)
    most = min(_CHUNK_QUERIES, _MOST_PAIRS // len(references), len(queries) // _FEWEST_CHUNKS)
    multiple = max(most, 1)
    found = map_chunks(search_part, cells * len(references), n_jobs, _CHUNK_SCALE, multiple)
    return _in_query_order(found, len(queries))
