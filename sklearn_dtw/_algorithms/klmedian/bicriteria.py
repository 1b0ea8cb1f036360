"""Algorithm 1 of Conradi et al.: up to 4k centres, in time linear in the series."""

import math

import numpy as np

from ..._engine.collection import Collection
from ..._engine.klmedian.closure import closure, closure_to_nearest
from ..._engine.limits import check_closure
from ..._engine.nearest import nearest_centers
from ..._engine.pairwise import pairwise_distances
from ..job import Job
from ..weighted import Weighted
from .solvers import local_search
from .update import Median

# The inner level holds a square table of its input, and a closure takes cubic time.
MAX_SAMPLE, MAX_CLOSURE = 1000, 300
FEWER_CLUSTERS = "Its size follows n_clusters: ask for fewer, or use DTWKMeans."


def sample_size(n: int, k: int, cap: int) -> int:
    """Return the size of both S and M. With the paper's a = b = 1 they are equal."""
    size = math.ceil(math.sqrt(k * n * math.log(k + 1)))
    return min(max(min(size, cap), 2 * k), n)


def _draw(
    weights: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw rows without replacement by weight, and weigh each by what it stands for."""
    if size == len(weights):
        return np.arange(size), weights
    rows = np.argpartition(rng.exponential(size=len(weights)) / weights, size)[:size]
    rows.sort()
    return rows, np.maximum(weights[rows], weights.sum() / size)


def _farthest(distances: np.ndarray, size: int) -> np.ndarray:
    return np.argsort(-distances, stable=True)[:size]


def k_routine(distances: np.ndarray, weights: np.ndarray, k: int, job: Job) -> np.ndarray:
    """Return up to 2k points that serve all points well under the closure."""

    def solve(rows: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
        metric = closure(distances[np.ix_(rows, rows)])
        return rows[local_search(metric, row_weights, k, job.rng)]

    size = sample_size(len(weights), k, MAX_CLOSURE)
    first = solve(*_draw(weights, size, job.rng))
    far = _farthest(closure_to_nearest(distances, first), size)
    return np.union1d(first, solve(far, weights[far]))


def k_median(data: Weighted, k: int, rule: Median) -> tuple[Collection, np.ndarray, np.ndarray]:
    """Return up to 4k simplified series, and each series' nearest one and distance."""
    job = rule.job

    def solve(rows: np.ndarray, row_weights: np.ndarray) -> Collection:
        simple = rule.simplified(data.series.take(rows))
        distances = pairwise_distances(simple, None, job.metric, 1)
        return simple.take(k_routine(distances, row_weights, k, job))

    size = sample_size(len(data), k, MAX_SAMPLE)
    check_closure(sample_size(size, k, MAX_CLOSURE), FEWER_CLUSTERS)
    first = solve(*_draw(data.weights, size, job.rng))
    cells, costs = nearest_centers(data.series, first, job.metric, job.n_jobs)
    far = _farthest(costs, size)
    second = solve(far, data.weights[far])
    other_cells, other_costs = nearest_centers(data.series, second, job.metric, job.n_jobs)
    cells = np.where(other_costs < costs, other_cells + len(first), cells)
    centers = Collection.of([*first, *second])
    return centers, cells, rule.losses(np.minimum(costs, other_costs))
