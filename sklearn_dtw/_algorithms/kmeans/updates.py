"""The two mean updates of Schultz and Jain (Pattern Recognition 74, 2018)."""

import math

import numpy as np

from ..._engine.aligned_sums import Cluster, aligned_sums, descend
from ..._engine.metric import Metric
from ..lloyd import CenterRule
from ..weighted import Weighted

BATCH = 8
# Step sizes are the paper's 2 * eta for one series; a batch adds up eight such steps.
_PAPER_FIRST_RATE, _PAPER_LAST_RATE = 0.1, 0.01
# In k-means, large early steps shake a centre out of poor alignments.
_FIRST_RATE, _LAST_RATE = 3 / BATCH, 0.1 / BATCH
_FEWEST_BATCHES, _MOST_BATCHES = 8, 24
_SCOUTING_BATCHES = 3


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


def resize(series: np.ndarray, length: int) -> np.ndarray:
    """Stretch a series by repeating steps, or shrink it by averaging runs of them."""
    if len(series) == length:
        return series.copy()
    edges = np.arange(length + 1) * len(series) // length
    return np.add.reduceat(series, edges[:-1]) / np.maximum(np.diff(edges), 1)[:, None]


class MajorizeMinimize(CenterRule):
    """Move each step to the mean of all values aligned to it. The cost never rises."""

    def center_of(self, series: np.ndarray) -> np.ndarray:
        return resize(series, self.length)

    def move(self, clusters: list[Cluster], round_number: int) -> list[np.ndarray]:
        pulls = aligned_sums(clusters, self.job.metric, self.job.n_jobs)
        return [pull.mean(c.center) for pull, c in zip(pulls, clusters, strict=True)]


class Subgradient(MajorizeMinimize):
    """Stochastic subgradient steps in mini-batches, in one short epoch a round."""

    patience = 2

    def rates(self, n_members: int, round_number: int) -> np.ndarray:
        """Return the step size of each batch of a round."""
        n_batches = min(max(n_members // BATCH, _FEWEST_BATCHES), _MOST_BATCHES)
        n_batches = min(n_batches, -(-n_members // 3))  # at most about three epochs
        progress = np.arange(1, n_batches + 1) / n_batches
        return _FIRST_RATE * (_LAST_RATE / _FIRST_RATE) ** progress

    def move(self, clusters: list[Cluster], round_number: int) -> list[np.ndarray]:
        visits, rates = [], []
        for cluster in clusters:
            members = Weighted(cluster.members, cluster.weights)
            rates.append(self.rates(len(members), round_number))
            # Weights set how often a series is visited, and leave the step alone.
            rows = members.draw(len(rates[-1]) * BATCH, self.job.rng)
            visits.append(cluster.take(rows)._replace(weights=np.ones(len(rows))))
        return descend(visits, rates, BATCH, self.job.metric, self.job.n_jobs)


class Scouting(Subgradient):
    """A few steps of full size: enough to tell a good start from a poor one."""

    def rates(self, n_members: int, round_number: int) -> np.ndarray:
        return np.full(min(_SCOUTING_BATCHES, n_members), 1 / BATCH)


class FullEpochs(Subgradient):
    """The paper's schedule: whole epochs, with a step that falls during the first."""

    patience = 5

    def rates(self, n_members: int, round_number: int) -> np.ndarray:
        first = _PAPER_LAST_RATE if round_number else _PAPER_FIRST_RATE
        return np.linspace(first, _PAPER_LAST_RATE, -(-n_members // BATCH))
