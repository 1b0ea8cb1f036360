"""Modularity: how much more of a graph's weight lies inside clusters than chance puts there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .neighborhoods import Modes, Neighborhood
from .separation import separate_groups

# These constants change results.
# Each series has this many links for the root of the number of series, within these limits.
# Half or twice as many do about as well.
_LINKS_PER_ROOT, _FEWEST_LINKS, MOST_LINKS = 0.6, 5, 30
# A view is weighted by how clearly it falls into this many parts.
_PARTS = 4
# Where groups plainly lie apart, this share of the weight links all pairs within each.
# Otherwise a group that varies in one way alone, such as its timing, is cheap to cut.
_GROUP_SHARE = 0.8


def count_links(n: int) -> int:
    return int(np.clip(_LINKS_PER_ROOT * np.sqrt(n), _FEWEST_LINKS, MOST_LINKS))


def memberships(nodes: np.ndarray, codes: np.ndarray) -> sparse.csr_array:
    """Return each node's shares of the clusters, given the node and the cluster of each row."""
    return sparse.csr_array((1 / np.bincount(nodes)[nodes], (nodes, codes)))


class JointGraph(NamedTuple):
    """The sum of the views' graphs, in which a view that is all noise counts little."""

    links: sparse.csr_array  # their weights add up to 1
    groups: np.ndarray | None  # those that plainly lie apart

    @classmethod
    def of(cls, neighborhoods: Sequence[Neighborhood]) -> JointGraph:
        n_links = count_links(len(neighborhoods[0].scales))
        links = sparse.csr_array(
            sum(
                one.graph(n_links) * Modes.of(one, n_links, _PARTS).say(_PARTS)
                for one in neighborhoods
            )
        )
        return cls(links / links.sum(), separate_groups(neighborhoods))

    def inside_and_chance(self, shares: sparse.csr_array) -> tuple[float, float]:
        """Return the weight inside clusters, given by their `memberships`, and that by chance."""
        inside, degrees = (shares * (self.links @ shares)).sum(), self.links.sum(axis=1)
        if self.groups is not None:
            n = len(self.groups)
            overlaps = (memberships(np.arange(n), self.groups).T @ shares).toarray()
            within_groups = (overlaps**2 / np.bincount(self.groups)[:, None]).sum() / n
            inside += _GROUP_SHARE * (within_groups - inside)
            degrees += _GROUP_SHARE * (1 / n - degrees)
        return float(inside), float(np.square(degrees @ shares).sum())

    def modularity(self, shares: sparse.csr_array, resolution: float) -> float:
        inside, chance = self.inside_and_chance(shares)
        return inside - resolution * chance
