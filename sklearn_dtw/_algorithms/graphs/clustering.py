"""Clustering the members of a graph, and placing other series among them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..coresets.summaries import Recipe
from ..representatives import is_well_observed, nearest_members
from ..weighted import Weighted
from .neighborhoods import neighborhoods
from .references import References, tally, view_weights, vote_shares
from .spectral import MOST_LINKS, choose_k, partition
from .views import Viewer, distances

# These constants change results.
# A graph has at most this many members or, for very many clusters, this many for each.
_MOST_MEMBERS, _MEMBERS_PER_CLUSTER = 3000, 10
# The coreset favours series that are far from this many rough centres, so that small
# groups are in it.
_ROUGH_CENTERS = 8
# Equal series are one member, so a few shapes with many copies each make no graph to speak
# of. If k is not given, each is a cluster.
_FEW_SHAPES, _MANY_COPIES = 12, 3
# Any other series gets the label for which this many of its nearest members vote.
_VOTERS = 5
# A medoid is the member with the least distance to at most this many others.
_MEDOID_JUDGES = 100


def coreset_recipe(k: int | None) -> Recipe:
    size = max(_MOST_MEMBERS, _MEMBERS_PER_CLUSTER * (k or 0))
    return Recipe(_ROUGH_CENTERS, None, size, "median", "stratified")


class Clusters(NamedTuple):
    """The members of a graph, with their labels and their places in its embedding."""

    references: References
    labels: np.ndarray
    embedding: np.ndarray

    @classmethod
    def of(
        cls,
        members: Weighted,
        viewer: Viewer,
        k: int | None,
        n_links: int | None,
        n_jobs: int | None,
        advance: Callable[[int], Any],
    ) -> Clusters:
        """Cluster distinct series. The clusters are numbered from the heaviest down."""
        views = viewer.views(members.series, n_jobs)
        found = neighborhoods(views, viewer.metric, max(n_links or 0, MOST_LINKS), n_jobs, advance)
        if k is None:
            is_few = len(members) <= _FEW_SHAPES and members.weights.min() >= _MANY_COPIES
            k = len(members) if is_few else choose_k(found)
        labels, embedding = partition(found, min(k, len(members)), n_links)
        _, firsts = np.unique(labels, return_index=True)
        labels = np.argsort(np.lexsort((firsts, -np.bincount(labels, members.weights))))[labels]
        scales = np.array([one.scales for one in found])
        references = References(viewer, views, view_weights(found, labels), scales)
        return cls(references, labels.astype(np.int32), embedding)

    @property
    def n_clusters(self) -> int:
        return self.embedding.shape[1]

    def place(self, series: Collection, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return the labels of any series, and their places in the embedding."""
        count = min(_VOTERS, len(self.labels))
        nearest, voters = self.references.nearest(series, count, n_jobs, quick=True)
        shares = vote_shares(nearest)
        labels = tally(shares, self.labels[voters], self.n_clusters).argmax(axis=1)
        return labels.astype(np.int32), np.einsum("ij,ijk->ik", shares, self.embedding[voters])

    def medoids(self, members: Collection, n_jobs: int | None) -> np.ndarray:
        """Return each cluster's most central member among its better observed half."""
        values, metric = self.references.views["values"], self.references.viewer.metric
        totals = np.full(len(members), np.inf)
        for label in range(self.n_clusters):
            rows = np.flatnonzero(self.labels == label)
            judges = rows[:: -(-len(rows) // _MEDOID_JUDGES)]
            rows = rows[is_well_observed(members.take(rows))]
            totals[rows] = distances(values[rows], values[judges], metric, n_jobs).sum(axis=1)
        return nearest_members(self.labels, totals, self.n_clusters)
