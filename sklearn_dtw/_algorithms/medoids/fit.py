"""A swap search on the distance matrix: of all series if they are few, or else of a coreset."""

from dataclasses import dataclass

import numpy as np

from ..._engine.collection import Collection
from ..._engine.float32 import in_float32
from ..._engine.limits import check_all_pairs, check_matrix
from ..._engine.metric import Metric
from ..._engine.pairwise import pairwise_distances
from ..coresets.sampling import sample_stratified, sensitivities
from ..job import Job
from ..klmedian.solvers import local_search
from ..lloyd import Clustering, assign, best_of, lloyd, step
from ..method import Method
from ..representatives import is_well_observed
from ..seeding import plus_plus
from ..weighted import Weighted
from .update import BestMember

# The most series in the matrix, unless many clusters need more. Its time is their square.
MATRIX_SERIES, _SERIES_PER_CLUSTER = 2000, 10
# A coreset of that size misses the best medoids by about 1% of the inertia. So a shortlist,
# with this many neighbours of the medoids, is searched again on a coreset this large.
_NEIGHBORS, _SECOND_CORESET = 120, 10_000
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
        rule = BestMember(data.median_length(), job)
        if self._matrix_size(data) < len(data):
            return self._fit_by_coresets(data, rule)
        distances = _matrix(data.series, None, job)
        medoids = _well_observed(self._search(distances, data, job), data, distances)
        return self._assign(data, medoids, rule).after(1)

    def _assign(self, data: Weighted, medoids: np.ndarray, rule: BestMember) -> Clustering:
        return assign(data, list(data.series.take(np.resize(medoids, self.n_clusters))), rule)

    def _search(self, distances: np.ndarray, data: Weighted, job: Job) -> np.ndarray:
        """Return the best columns that several swap searches find."""
        best, least = np.empty(0, int), np.inf
        for _ in range(self.effort.n_starts):
            columns = local_search(distances, data.weights, self.n_clusters, job.rng)
            inertia = data.total(distances[:, columns].min(axis=1))
            if inertia < least * (1 - 1e-12):  # rounding does not decide a tie
                best, least = columns, inertia
            job.report(least)
        return best

    def _fit_by_coresets(self, data: Weighted, rule: BestMember) -> Clustering:
        """Shortlist medoids on a small coreset, choose among them on a large one, and refine."""
        job, rough = rule.job, plus_plus(data, self.n_clusters, rule, greedy=False)
        _, large = _coreset(rough, max(self._matrix_size(data), _SECOND_CORESET), job)
        choices = self._choices(rule.label(large, rough.centers), job)
        refined = [step(self._assign(large, medoids, rule), rule) for medoids in choices]
        choices += [_nearest_members(state, 1) for state in refined]
        choices += [_nearest_members(best_of(refined), 1 + _NEIGHBORS // self.n_clusters)]
        shortlist = large.series.take(np.unique(np.concatenate(choices)))
        distances = _matrix(large.series, shortlist, job)
        medoids = shortlist.take(np.resize(self._search(distances, large, job), self.n_clusters))
        return lloyd(assign(data, list(medoids), rule), rule, self.effort)

    def _choices(self, rough: Clustering, job: Job) -> list[np.ndarray]:
        """Return several good choices of medoids, from swap searches on a small coreset."""
        rows, small = _coreset(rough, self._matrix_size(rough.data), job)
        distances = _matrix(small.series, None, job)
        # Random weights bring out the choices that only the luck of the sample would decide.
        factors = job.rng.exponential(size=(self.effort.n_starts, len(small)))
        factors[0] = 1
        return [
            rows[
                _well_observed(
                    local_search(distances, weights, self.n_clusters, job.rng), small, distances
                )
            ]
            for weights in small.weights * factors
        ]


def _matrix(first: Collection, second: Collection | None, job: Job) -> np.ndarray:
    """Return distances to six digits, which is enough to choose medoids by."""
    metric = in_float32(job.metric, first if second is None else second)
    return pairwise_distances(first, second, metric, job.n_jobs)


def _coreset(rough: Clustering, size: int, job: Job) -> tuple[np.ndarray, Weighted]:
    """Return the rows of a coreset, and the coreset."""
    multipliers = np.ones(len(rough.data))
    if size < len(rough.data):
        bounds = sensitivities(rough.data.weights, rough.labels, rough.losses)
        multipliers = sample_stratified(bounds, rough.labels, rough.losses, size, job.rng)
    return np.flatnonzero(multipliers), rough.data.reweigh(multipliers)


def _eligible(data: Weighted, members: np.ndarray) -> np.ndarray:
    return members[is_well_observed(data.series.take(members), data.weights[members])]


def _nearest_members(state: Clustering, count: int) -> np.ndarray:
    """Return the rows of each cluster that are nearest to its medoid, which is the first."""
    order = np.argsort(state.costs, stable=True)
    clusters = (order[state.labels[order] == label] for label in np.unique(state.labels))
    return np.concatenate([_eligible(state.data, members)[:count] for members in clusters])


def _well_observed(medoids: np.ndarray, data: Weighted, distances: np.ndarray) -> np.ndarray:
    """Replace each medoid that has many gaps for its cluster."""
    labels, medoids = distances[medoids].argmin(axis=0), medoids.copy()
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        if medoids[label] not in (eligible := _eligible(data, members)):
            totals = (distances[np.ix_(eligible, members)] * data.weights[members]).sum(axis=1)
            medoids[label] = eligible[totals.argmin()]
    return medoids
