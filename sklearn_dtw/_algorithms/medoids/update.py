"""The centre update of k-medoids, for more series than fit in a distance matrix."""

import numpy as np

from ..._engine.collection import Collection
from ..._engine.pairwise import pairwise_distances
from ..lloyd import CenterRule, Clustering
from ..representatives import is_well_observed
from ..weighted import Weighted

# Each stage ranks so many candidates on a sample of so many members. The first candidates
# are the members nearest to the medoid, and the best of one stage go on to the next.
_STAGES = (256, 24), (64, 96), (16, 384), (4, 4096)


class BestMember(CenterRule):
    """Move each medoid to a more central member, in a time that does not grow with n."""

    def losses(self, costs: np.ndarray) -> np.ndarray:
        return costs ** (1 / self.job.metric.p)

    def centers_of(self, series: Collection) -> Collection:
        return series

    def update(self, state: Clustering) -> list[np.ndarray]:
        centers = list(state.centers)
        for label, rows in state.clusters().items():
            centers[label] = self._most_central(state.data.take(rows), state.costs[rows])
        return centers

    def _most_central(self, members: Weighted, costs: np.ndarray) -> np.ndarray:
        job, rows = self.job, np.argsort(costs, stable=True)
        rows = rows[is_well_observed(members.series, members.weights)[rows]]
        nearest = rows[0]  # the medoid itself, which stays in the race to the end
        for n_candidates, n_members in _STAGES:
            rows = np.union1d(nearest, rows[: n_candidates - 1])
            sample = members.sample(n_members, job.rng)
            candidates = members.series.take(rows)
            distances = pairwise_distances(candidates, sample.series, job.metric, job.n_jobs)
            rows = rows[np.argsort((distances * sample.weights).sum(axis=1), stable=True)]
        return members.series[rows[0]]
