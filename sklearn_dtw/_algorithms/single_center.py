"""The DTW mean and median of one group of series."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .._engine.aligned_sums import Assigned, aligned_sums, means_of
from .._engine.collection import Collection
from .._engine.nearest import loosened
from .job import Effort, Job
from .klmedian.update import Median
from .kmeans.updates import Averaged, MajorizeMinimize, Subgradient, paper_rates, short_epoch_rates
from .lloyd import CenterRule, Clustering, best_of, lloyd
from .seeding import at_random
from .weighted import Weighted

# All constants here change results.
# Rows and rounds that are enough to rank starts.
_START_ROWS, _START_EFFORT = 256, Effort(n_starts=1, max_iter=4, tol=0)
# Subgradient steps in each of those rounds. No member changes its cluster, so more of them pay.
_START_STEPS = 24
# Over this many rows, a start first settles on a quarter as many, where rounds are cheap.
_LARGE, _SETTLING_ROUNDS = 8000, 50
# The paper's small steps need this many epochs to show whether they still gain.
_PAPER_PATIENCE = 5


class _OneMean(MajorizeMinimize):
    """With one centre there is nothing to choose, so one alignment serves a whole round."""

    def label(
        self, data: Weighted, centers: list[np.ndarray], last: Clustering | None = None
    ) -> Averaged:
        guesses = np.full(len(data), np.inf) if last is None else loosened(last.costs)
        labels, packed = np.zeros(len(data), np.int64), Collection.of(centers)
        members = Assigned(data.series, labels, data.weights, guesses)
        sums, costs = aligned_sums(packed, members, self.job.metric, self.job.n_jobs)
        means = means_of(packed, sums)
        return Averaged(data, centers, labels, costs, costs, data.total(costs), 0, means)

    def update(self, state: Clustering) -> list[np.ndarray]:
        assert isinstance(state, Averaged)
        return state.means


def _improve(data: Weighted, center: np.ndarray, rule: CenterRule, effort: Effort) -> np.ndarray:
    return lloyd(rule.label(data, [center]), rule, effort).centers[0]


def _try_start(sample: Weighted, rule_for: Callable[[Job], CenterRule], job: Job) -> Clustering:
    rule = rule_for(job)
    return lloyd(at_random(sample, 1, rule), rule, _START_EFFORT)


def _best_start(
    data: Weighted, rule_for: Callable[[Job], CenterRule], effort: Effort, job: Job
) -> np.ndarray:
    """Improve some random series briefly on one sample, and return the best."""
    sample, rule = data.sample(_START_ROWS, job.rng), rule_for(job)
    if effort.n_starts == 1:
        (start,) = at_random(sample, 1, rule).centers
    else:
        cells = 16 * job.metric.cells(sample.series.lengths, rule.length).sum()
        starts = job.map(partial(_try_start, sample), [rule_for] * effort.n_starts, cells)
        (start,) = best_of(starts).centers
    if len(data) <= _LARGE:
        return start
    sample = data.sample(_LARGE // 4, job.rng)
    return _improve(sample, start, rule, effort._replace(max_iter=_SETTLING_ROUNDS))


def mm_mean(
    data: Weighted, start: np.ndarray | None, length: int, effort: Effort, job: Job
) -> np.ndarray:
    rule = _OneMean(length, job)
    if start is None:
        start = _best_start(data, partial(_OneMean, length), effort, job)
    # Labelling has already found the next mean, so the last step is free.
    state = lloyd(rule.label(data, [start]), rule, effort._replace(max_iter=effort.max_iter - 1))
    return rule.update(state)[0]


def ssg_mean(
    data: Weighted, start: np.ndarray | None, length: int, effort: Effort, job: Job
) -> np.ndarray:
    """Keep the best mean seen after any epoch, and finish it with one MM step."""
    if start is None:
        rates = partial(short_epoch_rates, most=_START_STEPS)
        start = _best_start(data, partial(Subgradient, length, rates=rates), effort, job)
        # Whole epochs cannot share threads, and the steps on a sample have done their part.
        if len(data) > _LARGE:
            return mm_mean(data, start, length, effort, job)
    mean = _improve(data, start, Subgradient(length, job, paper_rates, _PAPER_PATIENCE), effort)
    return mm_mean(data, mean, length, effort._replace(max_iter=1), job)


def median(
    data: Weighted, start: np.ndarray | None, length: int, effort: Effort, job: Job
) -> np.ndarray:
    if start is None:
        start = _best_start(data, partial(Median, length), effort, job)
    return _improve(data, start, Median(length, job), effort)
