"""Aligning series to a centre, and adding up the values that meet each of its steps."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from .._kernels.means import pull_center
from .._kernels.vector import LANES
from .collection import Collection, flat
from .metric import Metric
from .parallel import chunks, run

# Series in one subgradient step: one vector of them.
BATCH = LANES
_CELLS_PER_STEP = 64  # what walking a path costs
_NO_RATES = np.empty(0)


class Cluster(NamedTuple):
    center: np.ndarray
    members: Collection
    weights: np.ndarray
    # For members with open gaps: each one's price for a step off the diagonal.
    stiffness: np.ndarray | None = None
    # Costs that the members will probably stay within, which saves work if they do.
    guesses: np.ndarray | None = None

    def take(self, rows: np.ndarray | slice) -> "Cluster":
        extras = (None if one is None else one[rows] for one in (self.stiffness, self.guesses))
        return Cluster(self.center, self.members.take(rows), self.weights[rows], *extras)

    def cells(self, metric: Metric) -> np.ndarray:
        """Return the work of each member's alignment, in cells of a plain distance."""
        (length, n_channels), lengths = self.center.shape, self.members.lengths
        return metric.cells(lengths, length) * (n_channels + 1) + _CELLS_PER_STEP * lengths


class Pull(NamedTuple):
    """What an alignment gives a centre: weighted sums and counts of its residuals."""

    sums: np.ndarray
    counts: np.ndarray
    costs: np.ndarray  # of the members, in order of length

    @classmethod
    def join(cls, parts: Sequence["Pull"]) -> "Pull":
        sums, counts, costs = zip(*parts, strict=True)
        return cls(reduce(np.add, sums), reduce(np.add, counts), np.concatenate(costs))

    def mean(self, center: np.ndarray) -> np.ndarray:
        """Return the mean of each step. One that met only gaps keeps its value."""
        return center + self.sums / np.where(self.counts > 0, self.counts, 1)


def _pull(cluster: Cluster, metric: Metric, rates: np.ndarray = _NO_RATES) -> Pull:
    center, members, weights, stiffness, guesses = cluster
    guesses = np.full(len(members), np.inf) if guesses is None else guesses
    sums, counts = np.zeros(center.shape), np.zeros(center.shape)
    costs = np.empty(len(members))
    channels, _, window = metric.form(members.n_channels)
    observed = flat(members.unfilled().values)
    pull_center(
        center.ravel(), members.packed, observed, weights, channels, window, stiffness,
        guesses, rates, sums.ravel(), counts.ravel(), costs,
    )  # fmt: skip
    return Pull(sums, counts, costs)


def split_clusters(
    clusters: Sequence[Cluster], metric: Metric
) -> tuple[list[slice], list[Cluster], float]:
    """Cut clusters into parts to align; return which are each cluster's, them, and the work."""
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


def pull_centers(clusters: Sequence[Cluster], metric: Metric, n_jobs: int | None) -> list[Pull]:
    """Align every cluster's members to its centre."""
    owned, parts, cells = split_clusters(clusters, metric)
    pulls = run(lambda part: _pull(part, metric), parts, n_jobs, cells)
    return [Pull.join(pulls[own]) for own in owned]


def descend(
    clusters: Sequence[Cluster], rates: Sequence[np.ndarray], metric: Metric, n_jobs: int | None
) -> list[np.ndarray]:
    """Step each centre after every `BATCH` of its members, at that batch's rate."""
    cells = [cluster.cells(metric) for cluster in clusters]

    def walk(number: int) -> np.ndarray:
        cluster = clusters[number]._replace(center=clusters[number].center.copy())
        for rows in chunks(cells[number]):
            _pull(cluster.take(rows), metric, rates[number][rows.start // BATCH :])
        return cluster.center

    return run(walk, range(len(clusters)), n_jobs, sum(map(np.sum, cells)))
