"""The centre update of k-medoids, for more series than fit in a distance matrix."""

import numpy as np

from ..._engine.clusters import Cluster
from ..._engine.collection import Collection
from ..._engine.pairwise import pairwise_distances
from ..lloyd import ClusterRule
from ..representatives import is_well_observed
from ..weighted import Weighted

# Each stage ranks so many candidates on a sample of so many members. The first candidates
# are the members nearest to the medoid, and the best of one stage go on to the next.
_STAGES = (256, 24), (64, 96), (16, 384), (4, 4096)


class BestMember(ClusterRule):
    """Move each medoid to a more central member, in a time that does not grow with n."""

    def losses(self, costs: np.ndarray) -> np.ndarray:
        return costs ** (1 / self.job.metric.p)

    def centers_of(self, series: Collection) -> Collection:
        return series

    def move(self, clusters: list[Cluster]) -> list[np.ndarray]:
        return [self._most_central(cluster) for cluster in clusters]

    def _most_central(self, cluster: Cluster) -> np.ndarray:
        job, members = self.job, Weighted(cluster.members, cluster.weights)
        rows = np.argsort(cluster.guesses, stable=True)
        rows = rows[is_well_observed(cluster.members, cluster.weights)[rows]]
        nearest = rows[0]  # the medoid itself, which stays in the race to the end
        for n_candidates, n_members in _STAGES:
            rows = np.union1d(nearest, rows[: n_candidates - 1])
            sample = members.sample(n_members, job.rng)
            candidates = cluster.members.take(rows)
            distances = pairwise_distances(candidates, sample.series, job.metric, job.n_jobs)
            rows = rows[np.argsort((distances * sample.weights).sum(axis=1), stable=True)]
        return cluster.members[rows[0]]
