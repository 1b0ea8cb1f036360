"""A swap search on the distance matrix: of all series if they are few, or else of a coreset."""

from dataclasses import dataclass

import numpy as np

from ..._engine.limits import check_all_pairs, check_matrix
from ..._engine.metric import Metric
from ..._engine.pairwise import pairwise_distances
from ..coresets.sampling import sample_stratified, sensitivities
from ..job import Job
from ..klmedian.solvers import local_search
from ..lloyd import Clustering, assign, lloyd
from ..method import Method
from ..representatives import is_well_observed
from ..seeding import plus_plus
from ..weighted import Weighted
from .update import BestMember

# The most series in the matrix, unless many clusters need more. Its time is their square.
MATRIX_SERIES, _SERIES_PER_CLUSTER = 2000, 10
_SMALLER_MATRIX = "Set a window, shorten the series, or put a DTWCoresetSampler first."


@dataclass(frozen=True)
class KMedoids(Method):
    squared = False
    centers_are_members = True

    def _matrix_size(self, data: Weighted) -> int:
        return min(len(data), max(MATRIX_SERIES, _SERIES_PER_CLUSTER * self.n_clusters))

    def check(self, data: Weighted, metric: Metric) -> None:
        size = self._matrix_size(data)
        check_matrix(size, size)
        check_all_pairs(data.series, metric, _SMALLER_MATRIX, size)

    def fit(self, data: Weighted, job: Job) -> Clustering:
        rule, size = BestMember(data.median_length(), job), self._matrix_size(data)
        if size == len(data):
            return assign(data, self._search(data, job), rule).after(1)
        rough = plus_plus(data, self.n_clusters, rule, greedy=False)
        bounds = sensitivities(data.weights, rough.labels, rough.losses)
        coreset = data.reweigh(sample_stratified(bounds, rough.labels, rough.losses, size, job.rng))
        return lloyd(assign(data, self._search(coreset, job), rule), rule, self.effort)

    def _search(self, data: Weighted, job: Job) -> list[np.ndarray]:
        """Return the best medoids of several swap searches."""
        distances = pairwise_distances(data.series, None, job.metric, job.n_jobs)
        best, least = np.empty(0, int), np.inf
        for _ in range(self.effort.n_starts):
            rows = local_search(distances, data.weights, self.n_clusters, job.rng)
            inertia = data.total(distances[rows].min(axis=0))
            if inertia < least * (1 - 1e-12):  # rounding does not decide a tie
                best, least = rows, inertia
            job.report(least)
        best = _well_observed(best, data, distances)
        return [data.series[row] for row in np.resize(best, self.n_clusters)]


def _well_observed(medoids: np.ndarray, data: Weighted, distances: np.ndarray) -> np.ndarray:
    """Replace each medoid that has more gaps than most of its cluster."""
    labels, medoids = distances[medoids].argmin(axis=0), medoids.copy()
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        eligible = members[is_well_observed(data.series.take(members), data.weights[members])]
        if medoids[label] not in eligible:
            totals = (distances[np.ix_(eligible, members)] * data.weights[members]).sum(axis=1)
            medoids[label] = eligible[totals.argmin()]
    return medoids
