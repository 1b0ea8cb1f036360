"""Modularity: how much more of a graph's weight lies inside clusters than chance puts there."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from .neighborhoods import Modes, Neighborhood

# These constants change results.
# Each series has this many links for the root of the number of series, within these limits.
_LINKS_PER_ROOT, _FEWEST_LINKS, MOST_LINKS = 0.6, 5, 30
# A view is weighted by how clearly it falls into this many parts.
_PARTS = 4


def count_links(n: int) -> int:
    return int(np.clip(_LINKS_PER_ROOT * np.sqrt(n), _FEWEST_LINKS, MOST_LINKS))


def joint_graph(neighborhoods: Sequence[Neighborhood]) -> sparse.csr_array:
    """Return the sum of the views' graphs, in which a view that is all noise counts little."""
    graphs = [one.graph(count_links(len(one.scales))) for one in neighborhoods]
    return sum(graph * Modes.of(graph, _PARTS).clarity(_PARTS) for graph in graphs)


def memberships(nodes: np.ndarray, codes: np.ndarray) -> sparse.csr_array:
    """Return each node's shares of the clusters, given the node and the cluster of each row."""
    shares = 1 / np.bincount(nodes)[nodes]
    return sparse.csr_array((shares, (nodes, codes)))


def modularity(graph: sparse.csr_array, shares: sparse.csr_array, resolution: float) -> float:
    degrees = graph.sum(axis=1)
    inside = (shares * (graph @ shares)).sum() / degrees.sum()
    chance = np.square(degrees @ shares / degrees.sum()).sum()
    return float(inside - resolution * chance)
