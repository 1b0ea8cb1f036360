"""The two mean updates of Schultz and Jain (Pattern Recognition 74, 2018)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..._engine.aligned_sums import Assigned, aligned_sums, descend, means_of
from ..._engine.collection import Collection
from ..._engine.metric import Metric
from ..._engine.nearest import loosened
from ..job import Job
from ..lloyd import CenterRule, Clustering
from ..weighted import Weighted, draw_from_each

# All constants here change results.
# Series in one subgradient step. The paper takes one; eight reach the same cost.
MINIBATCH = 8
# The paper's 2 * eta for one series. A minibatch adds up eight such steps.
_PAPER_FIRST_RATE, _PAPER_LAST_RATE = 0.1, 0.01
# In k-means, large early steps shake a centre out of poor alignments.
_FIRST_RATE, _LAST_RATE = 3 / MINIBATCH, 0.1 / MINIBATCH
# Fewer steps a round leave a centre noisy, and more gain little before members change.
_FEWEST_STEPS, _MOST_STEPS = 6, 16
# Enough steps to tell a good start from a poor one.
_TRIAL_STEPS = 2


def default_mean_length(data: Weighted, metric: Metric) -> int:
    """Return 3/4 of the median length, which measures best, unless more is needed.

    Under a window it is the median, since a shorter centre would widen the band.
    """
    lengths, median, total = data.series.lengths, data.median_length(), data.weights.sum()
    if metric.radius_for(median) is not None:
        return median
    if (half_mean := round(data.total(lengths) / total / 2)) > median:
        return half_mean  # a large minority is far longer, and would not fit
    if data.total(lengths == median) > total / 2:
        return median  # the others were cut short, or ran on
    return max(math.ceil(0.75 * median), int(lengths.min()))


class MajorizeMinimize(CenterRule):
    """Move each step to the mean of all values aligned to it. The cost never rises."""

    has_exact_paths = True

    def update(self, state: Clustering) -> list[np.ndarray]:
        centers, job = Collection.of(state.centers), self.job
        sums, _ = aligned_sums(
            centers, state.members(), job.metric, job.n_jobs, self.has_exact_paths
        )
        return means_of(centers, sums)


class QuickMajorizeMinimize(MajorizeMinimize):
    """The same with paths from float32, which are the best ones to about six digits."""

    has_exact_paths = False


class RoughMajorizeMinimize(QuickMajorizeMinimize):
    """The same with costs from float32 too, for results that are only estimates."""

    exact_costs = False


@dataclass(frozen=True)
class Averaged(Clustering):
    """A clustering that was labelled by aligning, and so knows its next MM centres."""

    means: list[np.ndarray]


@cache
def _falling_rates(n_steps: int) -> np.ndarray:
    return _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** (np.arange(1, n_steps + 1) / n_steps)


def short_epoch_rates(n_members: int, round_number: int, most: int = _MOST_STEPS) -> np.ndarray:
    """Return step sizes that fall within each round, over at most about three epochs."""
    n_steps = min(max(n_members // MINIBATCH, _FEWEST_STEPS), most, -(-n_members // 3))
    return _falling_rates(n_steps)


def trial_rates(n_members: int, round_number: int) -> np.ndarray:
    """Return a few steps that each move a centre all the way to its minibatch's mean."""
    return np.full(min(_TRIAL_STEPS, n_members), 1 / MINIBATCH)


def paper_rates(n_members: int, round_number: int) -> np.ndarray:
    """Return the paper's schedule: whole epochs, with a step that falls during the first."""
    first = _PAPER_LAST_RATE if round_number else _PAPER_FIRST_RATE
    return np.linspace(first, _PAPER_LAST_RATE, -(-n_members // MINIBATCH))


class Subgradient(CenterRule):
    """Take stochastic subgradient steps, one for each step size that `rates` returns."""

    exact_costs = False  # the steps are noisy, and an exact MM step follows them

    def __init__(
        self,
        length: int,
        job: Job,
        rates: Callable[[int, int], np.ndarray] = short_epoch_rates,
        patience: int = 2,
    ) -> None:
        super().__init__(length, job)
        self.rates, self.patience = rates, patience

    def update(self, state: Clustering) -> list[np.ndarray]:
        return list(self.descend(state, n_priced=0)[0])

    def descend(self, state: Clustering, n_priced: int) -> tuple[Collection, np.ndarray]:
        """Return the moved centres with the prices of their steps, as `descend` does."""
        job, centers, members = self.job, Collection.of(state.centers), state.members()
        sizes = np.bincount(state.labels).tolist()
        rates = [self.rates(size, state.n_iter) if size else np.empty(0) for size in sizes]
        counts = MINIBATCH * np.array([len(own) for own in rates])
        # Weights set how often a series is visited, and leave the step alone.
        rows = draw_from_each(state.labels, members.weights, counts, job.rng)
        labels = np.arange(len(counts)).repeat(counts)
        rows = rows[(labels + job.rng.random(len(rows))).argsort()]
        guesses = members.guesses[rows]
        usual = np.bincount(labels, guesses)[labels] / counts[labels]
        visits = Assigned(
            members.series.take(rows), labels, np.ones(len(rows)), loosened(guesses, usual)
        )
        prices = descend(centers, visits, np.concatenate(rates), job.metric, job.n_jobs, n_priced)
        return centers, prices
