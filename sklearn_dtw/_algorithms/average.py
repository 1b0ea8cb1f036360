"""The DTW mean and median of one group of series."""

import numpy as np

from .._engine.averaging import Cluster, pull_centers
from .job import Job
from .lloyd import CenterRule, Clustering, best_of, has_settled, label, lloyd
from .means import FullEpochs
from .medians import Median
from .seeding import random_centers
from .weighted import Weighted

_START_ROWS = 256
_START_ROUNDS, _SETTLING_ROUNDS = 4, 50
LARGE = 8000


def best_start(
    data: Weighted, kind: type[CenterRule], length: int, n_init: int, tol: float, job: Job
) -> np.ndarray:
    """Improve `n_init` random series briefly on one sample, and return the best.

    For a large input, it then settles on a second sample, where rounds are cheap.
    """
    sample = data.sample(_START_ROWS, job.rng)

    def try_start(own: Job) -> Clustering:
        rule = kind(length, own)
        state = label(sample, random_centers(sample, 1, rule), rule)
        return lloyd(sample, state, rule, _START_ROUNDS, 0) if n_init > 1 else state

    cells = job.metric.cells(sample.series.lengths, length).sum()
    starts = job.try_starts(try_start, n_init, 16 * cells)
    centers = best_of(starts).centers
    if len(data) > LARGE:
        rule, sample = kind(length, job), data.sample(LARGE // 4, job.rng)
        centers = lloyd(sample, label(sample, centers, rule), rule, _SETTLING_ROUNDS, tol).centers
    return centers[0]


def mm_mean(data: Weighted, mean: np.ndarray, max_iter: int, tol: float, job: Job) -> np.ndarray:
    # With one centre there is nothing to assign, and each alignment gives the cost.
    costs: list[float] = []
    while len(costs) < max_iter and not has_settled(costs, tol):
        cluster = Cluster(mean, data.series, data.weights)
        (pull,) = pull_centers([cluster], job.metric, job.n_jobs)
        mean = pull.mean(mean)
        costs.append(pull.cost)
    return mean


def ssg_mean(data: Weighted, mean: np.ndarray, max_iter: int, tol: float, job: Job) -> np.ndarray:
    """Keep the best mean seen after any epoch, and finish it with one MM step."""
    rule = FullEpochs(len(mean), job)
    (mean,) = lloyd(data, label(data, [mean], rule), rule, max_iter, tol).centers
    return mm_mean(data, mean, 1, tol, job)


def median(data: Weighted, start: np.ndarray, max_iter: int, tol: float, job: Job) -> np.ndarray:
    rule = Median(len(start), job)
    return lloyd(data, label(data, [start], rule), rule, max_iter, tol).centers[0]
