"""The centre update of (k,l)-median, under the true sum of distances."""

import numpy as np

from ..._engine.aligned_sums import Assigned
from ..._engine.collection import Collection
from ..._engine.klmedian.medians import median_step
from ..._engine.klmedian.simplification import is_cubic, simplify_all
from ..lloyd import CenterRule, Clustering

# These constants change results.
# Longer series are simplified greedily, since the optimum takes quadratic or cubic time.
MAX_STEPS, MAX_CUBIC_STEPS = 256, 128
# A series this near its centre, against the mean distance, pulls no harder if nearer.
_NEAR = 0.01


class Median(CenterRule):
    """Align, then move each step to the median of the points aligned to it."""

    def losses(self, costs: np.ndarray) -> np.ndarray:
        return costs ** (1 / self.job.metric.p)

    def _reweigh(self, members: Assigned, costs: np.ndarray) -> np.ndarray:
        """Return weights under which the sum of costs majorises the sum of their roots."""
        distances, labels, weights = self.losses(costs), members.labels, members.weights
        totals, sizes = np.bincount(labels, weights * distances), np.bincount(labels, weights)
        typical = totals[labels] / sizes[labels]
        ratios = np.maximum(distances / np.where(typical > 0, typical, 1), _NEAR)
        weights, heaviest = weights * ratios ** (1 - self.job.metric.p), np.zeros(len(sizes))
        np.maximum.at(heaviest, labels, weights)
        return weights / heaviest[labels]

    def update(self, state: Clustering) -> list[np.ndarray]:
        job = self.job
        return median_step(state.centers, state.members(), job.metric, self._reweigh, job.n_jobs)


class ShortMedian(Median):
    """A median of at most `length` points, which starts from a simplified series."""

    def centers_of(self, series: Collection) -> Collection:
        p = self.job.metric.p
        most = MAX_CUBIC_STEPS if is_cubic(p, series.n_channels) else MAX_STEPS
        return simplify_all(series, self.length, p, self.job.n_jobs, greedy_above=most)
