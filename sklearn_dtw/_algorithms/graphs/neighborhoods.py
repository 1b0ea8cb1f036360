"""Each series' nearest neighbours in one view, and the graph that links them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from ..._engine.metric import Metric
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

# Speed only: with fewer series than this for each eigenvector, a dense solver is faster.
_ROWS_FOR_SPARSE_SOLVER = 16
# Separate groups have almost equal eigenvalues. The sparse solver needs room for them, and
# must not be asked to tell them apart.
_SPARE_BASIS, _TOLERANCE = 40, 1e-5


def least(table: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` least entries of each row in rising order, and their columns."""
    columns = np.argpartition(table, count - 1, axis=1)[:, :count]
    entries = np.take_along_axis(table, columns, axis=1)
    order = np.lexsort((columns, entries))
    return np.take_along_axis(entries, order, axis=1), np.take_along_axis(columns, order, axis=1)


def local_scales(table: np.ndarray) -> np.ndarray:
    """Return each row's mean distance to its nearest unequal series.

    If all are equal it is infinite, which scales a view that tells nothing down to zero.
    """
    nearest, _ = least(np.where(table > 0, table, np.inf), min(_SCALE_NEIGHBORS, table.shape[1]))
    means = np.ma.masked_invalid(nearest).mean(axis=1)
    return np.ma.filled(means, np.inf)


class Neighborhood(NamedTuple):
    """Neighbours by scaled distance: the distance over the root of both series' scales.

    Without that scaling, a few smooth or central series would be everyone's neighbours.
    """

    neighbors: np.ndarray  # (n, count), nearest first, without the series itself
    table: np.ndarray  # all scaled distances, in float32
    scales: np.ndarray
    weight: float  # of the view, before the data has a say

    @classmethod
    def of(cls, table: np.ndarray, count: int, weight: float = 1) -> Neighborhood:
        """Find the neighbours in a square table of distances, which is overwritten."""
        scales = local_scales(table)
        table /= np.sqrt(scales)
        table /= np.sqrt(scales)[:, None]
        table += np.random.default_rng(0).uniform(0, _TIE, table.shape)
        rounded = np.minimum(table, _FARTHEST).astype(np.float32)
        np.fill_diagonal(table, np.inf)
        _, neighbors = least(table, max(min(count, len(table) - 1), 1))
        return cls(neighbors, rounded, scales, weight)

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
        return Neighborhood.of(table, count, 0.5 if name in MINOR_VIEWS else 1)

    return [of(name) for name in views]


class Modes(NamedTuple):
    """The leading eigenvalues and eigenvectors of a graph's normalised adjacency."""

    values: np.ndarray
    vectors: np.ndarray
    weight: float  # of the view

    @classmethod
    def of(cls, neighborhood: Neighborhood, n_links: int, count: int) -> Modes:
        graph = neighborhood.graph(n_links)
        n = graph.shape[0]
        count, background = min(count, n), _BACKGROUND * graph.sum() / n**2
        factors = (graph.sum(axis=1) + background * n) ** -0.5
        scaled = sparse.csr_array(graph * factors * factors[:, None])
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
