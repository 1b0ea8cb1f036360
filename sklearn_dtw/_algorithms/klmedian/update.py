"""The centre update of (k,l)-median, under the true sum of distances."""

import numpy as np

from ..._engine.clusters import Cluster
from ..._engine.collection import Collection
from ..._engine.klmedian.medians import median_step
from ..._engine.klmedian.simplification import is_cubic, simplify_all
from ..lloyd import ClusterRule

# These constants change results.
# Longer series are simplified greedily, since the optimum takes quadratic or cubic time.
MAX_STEPS, MAX_CUBIC_STEPS = 256, 128
# A series this near its centre, against the mean distance, pulls no harder if nearer.
_NEAR = 0.01


class Median(ClusterRule):
    """Align, then move each step to the median of the points aligned to it."""

    def losses(self, costs: np.ndarray) -> np.ndarray:
        return costs ** (1 / self.job.metric.p)

    def _reweigh(self, weights: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """Return weights under which the sum of costs majorises the sum of their roots."""
        distances = self.losses(costs)
        typical = np.average(distances, weights=weights) or 1.0
        weights = weights * np.maximum(distances / typical, _NEAR) ** (1 - self.job.metric.p)
        return weights / weights.max()

    def move(self, clusters: list[Cluster]) -> list[np.ndarray]:
        return median_step(clusters, self.job.metric, self._reweigh, self.job.n_jobs)


class ShortMedian(Median):
    """A median of at most `length` points, which starts from a simplified series."""

    def centers_of(self, series: Collection) -> Collection:
        p = self.job.metric.p
        most = MAX_CUBIC_STEPS if is_cubic(p, series.n_channels) else MAX_STEPS
        return simplify_all(series, self.length, p, self.job.n_jobs, greedy_above=most)
