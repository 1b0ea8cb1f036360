"""The DTW mean and median of one group of series."""

import numpy as np

from .._engine.aligned_sums import Cluster, aligned_sums
from .._engine.nearest import loosened
from .job import Effort, Job
from .klmedian.update import FullLengthMedian, Median
from .kmeans.updates import FullEpochs, MajorizeMinimize, Subgradient
from .lloyd import CenterRule, Clustering, best_of, has_settled, label, lloyd
from .seeding import random_centers
from .weighted import Weighted

_START_ROWS = 256
_START_EFFORT = Effort(n_init=1, max_iter=4, tol=0)
_SETTLING_ROUNDS = 50
_LARGE = 8000


def _best_start(
    data: Weighted, kind: type[CenterRule], length: int, effort: Effort, job: Job
) -> np.ndarray:
    """Improve `n_init` random series briefly on one sample, and return the best.

    For a large input, it then settles on a second sample, where rounds are cheap.
    """
    sample = data.sample(_START_ROWS, job.rng)

    def try_start(own: Job) -> Clustering:
        rule = kind(length, own)
        state = label(sample, random_centers(sample, 1, rule), rule)
        return lloyd(sample, state, rule, _START_EFFORT) if effort.n_init > 1 else state

    cells = job.metric.cells(sample.series.lengths, length).sum()
    (start,) = best_of(job.try_starts(try_start, effort.n_init, 16 * cells)).centers
    if len(data) <= _LARGE:
        return start
    sample = data.sample(_LARGE // 4, job.rng)
    return _improve(sample, start, kind(length, job), effort._replace(max_iter=_SETTLING_ROUNDS))


def _improve(data: Weighted, center: np.ndarray, rule: CenterRule, effort: Effort) -> np.ndarray:
    return lloyd(data, label(data, [center], rule), rule, effort).centers[0]


def mm_mean(
    data: Weighted, start: np.ndarray | None, length: int, effort: Effort, job: Job
) -> np.ndarray:
    mean = _best_start(data, MajorizeMinimize, length, effort, job) if start is None else start
    # With one centre there is nothing to assign, and each alignment gives the cost.
    data, guesses = data.take(data.series.by_length()), np.full(len(data), np.inf)
    costs: list[float] = []
    while len(costs) < effort.max_iter and not has_settled(costs, effort.tol):
        cluster = Cluster(mean, data.series, data.weights, guesses=guesses)
        (pull,) = aligned_sums([cluster], job.metric, job.n_jobs)
        mean, guesses = pull.mean(mean), loosened(pull.costs)
        costs.append(data.total(pull.costs))
    return mean


def ssg_mean(
    data: Weighted, start: np.ndarray | None, length: int, effort: Effort, job: Job
) -> np.ndarray:
    """Keep the best mean seen after any epoch, and finish it with one MM step."""
    if start is None:
        start = _best_start(data, Subgradient, length, effort, job)
        # Whole epochs cannot share threads, and the steps on a sample have done their part.
        if len(data) > _LARGE:
            return mm_mean(data, start, length, effort, job)
    mean = _improve(data, start, FullEpochs(length, job), effort)
    return mm_mean(data, mean, length, effort._replace(max_iter=1), job)


def median(
    data: Weighted, start: np.ndarray | None, length: int, effort: Effort, job: Job
) -> np.ndarray:
    if start is None:
        start = _best_start(data, FullLengthMedian, length, effort, job)
    return _improve(data, start, Median(length, job), effort)
