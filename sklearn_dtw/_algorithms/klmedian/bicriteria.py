"""Algorithm 1 of Conradi et al.: up to 4k centres, in time linear in the series."""

import math

import numpy as np

from ..._engine.klmedian.closure import closure, closure_to_nearest
from ..._engine.limits import check_closure
from ..._engine.pairwise import pairwise_distances
from ..job import Job
from ..lloyd import Clustering
from ..weighted import Weighted, weighted_sample
from .solvers import local_search
from .update import ShortMedian

# The inner level holds a square table of its input, and a closure takes cubic time.
MAX_SAMPLE, MAX_CLOSURE = 1000, 300
FEWER_CLUSTERS = "Its size follows n_clusters: ask for fewer, or use DTWKMeans."


def sample_size(n: int, k: int, cap: int) -> int:
    """Return the size of both S and M. With the paper's a = b = 1 they are equal."""
    size = math.ceil(math.sqrt(k * n * math.log(k + 1)))
    return min(max(min(size, cap), 2 * k), n)


def _farthest(distances: np.ndarray, size: int) -> np.ndarray:
    rows = np.flatnonzero(distances >= np.partition(distances, -size)[-size])
    return rows[np.argsort(-distances[rows], stable=True)[:size]]


def _solve_closure(
    distances: np.ndarray, rows: np.ndarray, weights: np.ndarray, k: int, job: Job
) -> np.ndarray:
    """Return k of some rows, chosen under the closure of their own distances."""
    return rows[local_search(closure(distances[np.ix_(rows, rows)]), weights, k, job.rng)]


def k_routine(distances: np.ndarray, weights: np.ndarray, k: int, job: Job) -> np.ndarray:
    """Return up to 2k points that serve all points well under the closure."""
    size = sample_size(len(weights), k, MAX_CLOSURE)
    first = _solve_closure(distances, *weighted_sample(weights, size, job.rng), k, job)
    far = _farthest(closure_to_nearest(distances, first), size)
    return np.union1d(first, _solve_closure(distances, far, weights[far], k, job))


def _solve_simplified(
    data: Weighted, rows: np.ndarray, weights: np.ndarray, k: int, rule: ShortMedian
) -> list[np.ndarray]:
    simple = rule.centers_of(data.series.take(rows))
    distances = pairwise_distances(simple, None, rule.job.metric, rule.job.n_jobs)
    return list(simple.take(k_routine(distances, weights, k, rule.job)))


def k_median(data: Weighted, k: int, rule: ShortMedian) -> Clustering:
    """Cluster the series around up to 4k simplified ones: the rough centres."""
    size = sample_size(len(data), k, MAX_SAMPLE)
    check_closure(sample_size(size, k, MAX_CLOSURE), FEWER_CLUSTERS)
    near = _solve_simplified(data, *weighted_sample(data.weights, size, rule.job.rng), k, rule)
    first = rule.label(data, near)
    far = _farthest(first.costs, size)
    second = rule.label(data, _solve_simplified(data, far, data.weights[far], k, rule))
    labels = np.where(second.costs < first.costs, second.labels + len(near), first.labels)
    costs, losses = np.minimum(first.costs, second.costs), np.minimum(first.losses, second.losses)
    return Clustering(data, near + second.centers, labels, costs, losses, data.total(losses), 0)
