"""Clusters, for centre updates that take one at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .collection import Collection
from .metric import Metric
from .parallel import chunks
from .paths import path_cells


class Cluster(NamedTuple):
    center: np.ndarray
    members: Collection
    weights: np.ndarray
    # Costs that the members will probably stay within, which saves work if they do.
    guesses: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Cluster:
        return Cluster(self.center, self.members.take(rows), self.weights[rows], self.guesses[rows])


def split_clusters(
    clusters: Sequence[Cluster], metric: Metric
) -> tuple[list[slice], list[Cluster], float]:
    """Cut clusters into chunks of members that are aligned in one call.

    Return the slice of the chunks that belongs to each cluster, the chunks, and their cells.
    """
    parts: list[Cluster] = []
    owned, total = [], 0.0
    for cluster in clusters:
        cluster = cluster.take(cluster.members.by_length())
        cells = path_cells(len(cluster.center), cluster.members, metric)
        own = [cluster.take(rows) for rows in chunks(cells)]
        owned.append(slice(len(parts), len(parts) + len(own)))
        parts += own
        total += cells.sum()
    return owned, parts, total
