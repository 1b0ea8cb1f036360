"""Aligning series to a centre, and adding up the values that meet each of its steps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from .._kernels.aligned_sums import sum_residuals
from .._kernels.paths import ALIGNING
from .collection import Collection, flat
from .metric import Metric
from .parallel import chunks, run

_CELLS_PER_STEP = 64  # speed only: what walking a path costs
_NO_RATES, _NO_PRICES = np.empty(0), np.empty((2, 0))


class Cluster(NamedTuple):
    center: np.ndarray
    members: Collection
    weights: np.ndarray
    # Costs that the members will probably stay within, which saves work if they do.
    guesses: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Cluster:
        return Cluster(self.center, self.members.take(rows), self.weights[rows], self.guesses[rows])

    def cells(self, metric: Metric) -> np.ndarray:
        """Return the work of each member's alignment, in cells of a plain distance."""
        (length, n_channels), lengths = self.center.shape, self.members.lengths
        return metric.cells(lengths, length) * (n_channels + 1) + _CELLS_PER_STEP * lengths


class AlignedSums(NamedTuple):
    """For each value of a centre, the weighted sum and count of the residuals aligned to it."""

    sums: np.ndarray
    counts: np.ndarray
    costs: np.ndarray  # of the members, in order of length

    @classmethod
    def join(cls, parts: Sequence[AlignedSums]) -> AlignedSums:
        sums, counts, costs = zip(*parts, strict=True)
        return cls(reduce(np.add, sums), reduce(np.add, counts), np.concatenate(costs))

    def mean(self, center: np.ndarray) -> np.ndarray:
        """Return the mean of each step. One that met only gaps keeps its value."""
        return center + self.sums / np.where(self.counts > 0, self.counts, 1)


def _align(
    cluster: Cluster,
    metric: Metric,
    rates: np.ndarray,
    minibatch: int,
    n_priced: int = 0,
    prices: np.ndarray = _NO_PRICES,
) -> AlignedSums:
    center, members, weights, guesses = cluster
    sums, counts = np.zeros(center.shape), np.zeros(center.shape)
    costs, settings = np.empty(len(members)), metric.for_kernels(members.n_channels, ALIGNING)
    observed = flat(members.unfilled().values)
    sum_residuals(
        center.ravel(), members.packed, observed, weights, settings,
        guesses, rates, minibatch, sums.ravel(), counts.ravel(), costs, n_priced, prices,
    )  # fmt: skip
    return AlignedSums(sums, counts, costs)


def split_clusters(
    clusters: Sequence[Cluster], metric: Metric
) -> tuple[list[slice], list[Cluster], float]:
    """Cut clusters into chunks of members that are aligned in one call.

    Return the slice of the chunks that belongs to each cluster, the chunks, and their cells.
    """
    parts: list[Cluster] = []
    owned, total = [], 0.0
    for cluster in clusters:
        cluster = cluster.take(cluster.members.by_length())
        cells = cluster.cells(metric)
        own = [cluster.take(rows) for rows in chunks(cells)]
        owned.append(slice(len(parts), len(parts) + len(own)))
        parts += own
        total += cells.sum()
    return owned, parts, total


def aligned_sums(
    clusters: Sequence[Cluster], metric: Metric, n_jobs: int | None
) -> list[AlignedSums]:
    """Align every cluster's members to its centre."""
    owned, parts, cells = split_clusters(clusters, metric)
    sums = run(
        lambda part: _align(part, metric, _NO_RATES, len(part.members)), parts, n_jobs, cells
    )
    return [AlignedSums.join(sums[own]) for own in owned]


def descend(
    clusters: Sequence[Cluster],
    rates: Sequence[np.ndarray],
    minibatch: int,
    metric: Metric,
    n_jobs: int | None,
    n_priced: int = 0,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Step each centre after every `minibatch` of its members, at that minibatch's rate.

    Return each centre with two rows of prices, summed over its last `n_priced` members: what
    removing each of its steps saves at least, and what repeating it costs at most.
    """
    cells = [cluster.cells(metric) for cluster in clusters]

    def walk(number: int) -> tuple[np.ndarray, np.ndarray]:
        cluster = clusters[number]._replace(center=clusters[number].center.copy())
        prices = np.zeros((2, len(cluster.center)))
        for rows in chunks(cells[number], multiple=minibatch):
            own_rates, n_later = (
                rates[number][rows.start // minibatch :],
                len(cells[number]) - rows.stop,
            )
            _align(cluster.take(rows), metric, own_rates, minibatch, n_priced - n_later, prices)
        return cluster.center, prices

    return run(walk, range(len(clusters)), n_jobs, sum(part.sum() for part in cells))
