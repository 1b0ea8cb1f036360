"""Exact nearest neighbours, a few queries at a time."""

from dataclasses import dataclass

import numpy as np

from .._kernels import neighbors as kernels
from .._kernels.costs import PRUNED
from .collection import Collection
from .distances import tile_costs
from .float32 import Error, in_float32
from .metric import SLACK, Metric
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


def find_neighbors(
    queries: Collection,
    references: Collection,
    count: int,
    radius: float | None,
    metric: Metric,
    n_jobs: int | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each query's number of neighbours, then all of those and their distances.

    Neighbours are all references within `radius` or, without one, the `count` nearest.
    """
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

    def search_part(part: slice) -> tuple[np.ndarray, ...]:
        rows = query_order[part]
        costs = search.costs(queries.take(rows), count if radius is None else 0, limit)
        near, columns = np.nonzero(costs < np.inf)
        distances, columns = metric.root(costs[near, columns]), order[columns]
        ranking = np.lexsort((columns, distances, near))
        if radius is None:
            ranking = ranking[np.arange(len(near)) - np.searchsorted(near, near) < count]
        else:
            ranking = ranking[distances[ranking] <= radius]
        return rows[near[ranking]], columns[ranking], distances[ranking]

    cells = metric.cells(queries.lengths[query_order], length) * queries.n_channels
    cells = np.maximum(cells, _FEWEST_PAIR_CELLS) * len(references)
    found = map_chunks(search_part, cells, n_jobs, _CHUNK_SCALE)
    rows, columns, distances = map(np.concatenate, zip(*found, strict=True))
    by_query = np.argsort(rows, stable=True)
    return (np.bincount(rows, minlength=len(queries)), columns[by_query], distances[by_query])
