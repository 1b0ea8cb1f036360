"""Each series' nearest neighbours in one view, and the graph that links them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from ..._engine.metric import Metric
from ..._engine.parallel import map_chunks
from ..ranking import least_columns
from .views import MINOR_VIEWS, Views, distances

# These constants change results.
# A series' scale is its mean distance to this many neighbours. From 3 to 10 do equally well.
_SCALE_NEIGHBORS = 5
# Scaled distances this close are tied. Ties are broken by fixed random numbers, since
# breaking them by position would link all equal series to the first few.
_TIE = 1e-6
# Scaled distances are kept up to this, so that their squares fit float32.
_FARTHEST = 1e12
# This share of the weight links all pairs, so that a few stray series are no cluster.
_BACKGROUND = 0.01

# These change speed only. An entry of a table takes about as long as this many cells.
_CELLS_PER_ENTRY = 128
# With fewer series than this for each eigenvector, a dense solver is faster.
_ROWS_FOR_SPARSE_SOLVER = 16
# Separate groups have almost equal eigenvalues. The sparse solver needs room for them, and
# must not be asked to tell them apart.
_SPARE_BASIS, _TOLERANCE = 40, 1e-5


def _map_rows(
    function: Callable[[slice], np.ndarray], table: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    """Join a function's results for chunks of rows, which stay in the cache between passes."""
    cells = np.full(len(table), _CELLS_PER_ENTRY * table.shape[1])
    return np.concatenate(map_chunks(function, cells, n_jobs, multiple=1))


def local_scales(table: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Return each row's mean distance to its nearest unequal series.

    If all are equal it is infinite, which scales a view that tells nothing down to zero.
    """
    count = min(_SCALE_NEIGHBORS, table.shape[1])

    def nearest(rows: slice) -> np.ndarray:
        unequal = table[rows].copy()
        unequal[unequal == 0] = np.inf
        unequal.partition(count - 1, axis=1)
        return np.sort(unequal[:, :count], axis=1)

    found = _map_rows(nearest, table, n_jobs)
    totals, counts = np.where(found < np.inf, found, 0).sum(axis=1), (found < np.inf).sum(axis=1)
    return np.where(counts, totals, np.inf) / np.maximum(counts, 1)


class Neighborhood(NamedTuple):
    """Neighbours by scaled distance: the distance over the root of both series' scales.

    Without that scaling, a few smooth or central series would be everyone's neighbours.
    """

    neighbors: np.ndarray  # (n, count), nearest first, without the series itself
    table: np.ndarray  # all scaled distances, in float32
    scales: np.ndarray
    weight: float  # of the view, before the data has a say

    @classmethod
    def of(
        cls, table: np.ndarray, count: int, weight: float = 1, n_jobs: int | None = 1
    ) -> Neighborhood:
        """Find the neighbours in a square table of distances, which is overwritten."""
        n, scales = len(table), local_scales(table, n_jobs)
        factors, rounded = scales**-0.5, np.empty(table.shape, np.float32)
        # Each row gets another stretch of the same random numbers.
        ties = sliding_window_view(np.random.default_rng(0).uniform(0, _TIE, 2 * n - 1), n)

        def nearest(rows: slice) -> np.ndarray:
            part = table[rows]
            part *= factors
            part *= factors[rows, None]
            part += ties[rows]
            rounded[rows] = part.clip(0, _FARTHEST)
            np.fill_diagonal(part[:, rows], np.inf)
            return least_columns(part, max(min(count, n - 1), 1))

        return cls(_map_rows(nearest, table, n_jobs), rounded, scales, weight)

    def links(self, count: int) -> sparse.csr_array:
        """Return the directed graph to the `count` nearest, in which nearer ones weigh more."""
        neighbors = self.neighbors[:, :count]
        n, count = neighbors.shape
        weights = np.tile(np.arange(1, count + 1) ** -0.5, n)
        return sparse.csr_array((weights, neighbors.flatten(), np.arange(n + 1) * count), (n, n))

    def graph(self, count: int) -> sparse.csr_array:
        links = self.links(count)
        return links + links.T


def neighborhoods(
    views: Views,
    metric: Metric,
    count: int,
    n_jobs: int | None,
    advance: Callable[[int], Any],
    precision: type = np.float32,
) -> list[Neighborhood]:
    """Return the neighbours in each view. `advance` is told of the pairs that are done."""

    def of(name: str) -> Neighborhood:
        table = distances(views[name], None, metric, n_jobs, advance, precision)
        return Neighborhood.of(table, count, 0.5 if name in MINOR_VIEWS else 1, n_jobs)

    return [of(name) for name in views]


class Modes(NamedTuple):
    """The leading eigenvalues and eigenvectors of a graph's normalised adjacency."""

    values: np.ndarray
    vectors: np.ndarray
    weight: float  # of the view

    @classmethod
    def of(cls, neighborhood: Neighborhood, n_links: int, count: int) -> Modes:
        scaled = neighborhood.graph(n_links)
        n, degrees = scaled.shape[0], np.add.reduceat(scaled.data, scaled.indptr[:-1])
        count, background = min(count, n), _BACKGROUND * degrees.sum() / n**2
        factors = (degrees + background * n) ** -0.5
        scaled.data *= factors[scaled.indices] * factors.repeat(np.diff(scaled.indptr))
        if n < _ROWS_FOR_SPARSE_SOLVER * count:
            dense = scaled.toarray() + background * np.outer(factors, factors)
            values, vectors = eigh(dense, subset_by_index=[n - count, n - 1])
        else:
            operator = LinearOperator(
                (n, n), lambda x: scaled @ x + background * (factors @ x) * factors, dtype=float
            )
            start = np.random.default_rng(0).random(n)
            room = min(2 * count + _SPARE_BASIS, n)
            values, vectors = eigsh(operator, count, which="LA", v0=start, ncv=room, tol=_TOLERANCE)
        return cls(values[::-1], vectors[:, ::-1], neighborhood.weight)

    def say(self, k: int) -> float:
        """Return the view's weight, over the share of its links that k parts would cut."""
        return float(self.weight / (1 - self.values[1:k].mean()))
