"""Finding groups that plainly lie apart in some view.

Eigenvectors and modularity favour clusters of like size: they would rather halve a group of
1,000 than set one of 10 apart. So groups that plainly lie apart are taken as they are.
Real classes often have a far subgroup, however, so the evidence has to be strong.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import squareform

from .neighborhoods import Neighborhood

# These constants change results.
# Groups are sought along this many links of each series, or fewer among very few series.
_LINKS = 8
# The gap that sets k groups apart is _GAP + _GAP_FOR_TWO / (k - 1) standard deviations:
# one far subgroup is common, but k - 1 of them by chance are not.
_GAP, _GAP_FOR_TWO = 1.2, 5.0
# From three groups on, no gap is needed if the clusters that they replace cut this many
# times as many links, and this share of all links more.
_CUT_RATIO, _CUT_EXCESS = 8, 0.03
# Hardly any link joins a group to others if at most this share of its links do.
_LEAK = 0.005
# Groups are even if the smallest has this share of their mean size.
_EVEN = 0.7


def _count_links(neighborhood: Neighborhood, k: int) -> int:
    return int(np.clip(len(neighborhood.scales) // k - 1, 1, _LINKS))


def _by_links(neighborhood: Neighborhood, n_links: int) -> np.ndarray:
    """Label the sets of more than `n_links` series that all reach each other along links.

    Any other series joins the set that it reaches first.
    """
    links = neighborhood.links(n_links)
    _, parts = connected_components(links, connection="strong")
    inside = np.flatnonzero(np.bincount(parts)[parts] > n_links)
    links.data **= -1
    *_, sources = dijkstra(links.T, indices=inside, min_only=True, return_predecessors=True)
    return np.unique(parts[sources], return_inverse=True)[1]


def _by_mean_distance(table: np.ndarray, k: int, size: int) -> np.ndarray:
    """Cut an average-linkage tree into at most k groups of `size` or more series.

    Averaging sees through noise that misleads single links. Any other series joins the
    nearest group.
    """
    tree = linkage(squareform(table, checks=False), "average")
    smaller = np.append(np.ones(len(table)), tree[:, 3])[tree[:, :2].astype(int)].min(axis=1)
    heights = tree[smaller >= size, 2][1 - k :]
    parts = fcluster(tree, np.nextafter(heights.min(initial=np.inf), 0), "distance")
    members = parts[:, None] == np.flatnonzero(np.bincount(parts) >= size)
    if not members.any():
        return np.zeros(len(table), dtype=int)
    nearest = (table @ (members / members.sum(axis=0)).astype(table.dtype)).argmin(axis=1)
    return np.where(members.any(axis=1), members.argmax(axis=1), nearest)


def _width(table: np.ndarray, labels: np.ndarray) -> float:
    """Return the gap between the nearest two groups, over the gap that sets them apart."""
    gaps, sizes = [], np.bincount(labels)
    for label, size in enumerate(sizes):
        rows = table[labels == label]
        own = rows[:, labels == label][np.triu_indices(size, 1)]
        others = np.delete(np.bincount(labels, rows.mean(axis=0)) / sizes, label)
        # A few distances may be alike by chance, so their spread counts as more.
        gaps.append((others.min() - own.mean()) / (own.std() + own.mean() / len(own)))
    return float(min(gaps)) / (_GAP + _GAP_FOR_TWO / (len(sizes) - 1))


def _leaving(neighborhood: Neighborhood, labels: np.ndarray, n_links: int) -> np.ndarray:
    """Return the share of each series' links that go to another group."""
    return (labels[neighborhood.neighbors[:, :n_links]] != labels[:, None]).mean(axis=1)


def _linked_clusters(neighborhood: Neighborhood, labels: np.ndarray, n_links: int) -> np.ndarray:
    """Join the clusters that have more than a few links between them."""
    counts = np.zeros((labels.max() + 1,) * 2)
    np.add.at(counts, (labels[:, None], labels[neighborhood.neighbors[:, :n_links]]), 1)
    return connected_components(counts > _LEAK * counts.sum(axis=1, keepdims=True))[1][labels]


def _merges(groups: np.ndarray, parts: np.ndarray) -> bool:
    """Tell whether one group holds the bulk of two parts."""
    homes = [np.bincount(groups[parts == part]).argmax() for part in range(parts.max() + 1)]
    return len(set(homes)) < len(homes)


def kept_whole(neighborhoods: Sequence[Neighborhood], labels: np.ndarray) -> np.ndarray:
    """Return as many groups that plainly lie apart, if the labels cut more links than they.

    They may not merge clusters that hardly any link joins. With k too high, a few tight
    specks and one group of all the rest would otherwise cut the fewest links.
    """
    k = int(labels.max()) + 1
    n_links = _count_links(neighborhoods[0], k)
    cuts = [_leaving(one, labels, n_links).mean() for one in neighborhoods]
    given = least = min(cuts)
    parts = _linked_clusters(neighborhoods[cuts.index(given)], labels, n_links)
    size = max(n_links * 3 // 4, 2)
    for one in neighborhoods if given else ():
        for groups in _by_links(one, n_links), _by_mean_distance(one.table, k, size):
            cut = _leaving(one, groups, n_links).mean()
            if groups.max() + 1 == k and cut < least and not _merges(groups, parts):
                cuts_far_less = k > 2 and given > _CUT_RATIO * cut + _CUT_EXCESS
                if cuts_far_less or _width(one.table, groups) > 1:
                    labels, least = groups, cut
    return labels


def separate_groups(neighborhoods: Sequence[Neighborhood]) -> np.ndarray | None:
    """Return the most groups that hardly any link joins, if there is more evidence for them.

    That is a wide gap, or groups of even sizes in two views.
    """
    n_links, found, even = _count_links(neighborhoods[0], 3), [], Counter[int]()
    for one in neighborhoods:
        groups = _by_links(one, n_links)
        sizes = np.bincount(groups)
        leaks = np.bincount(groups, _leaving(one, groups, n_links)) / sizes
        if len(sizes) > 1 and leaks.max() <= _LEAK:
            even[len(sizes)] += (is_even := sizes.min() >= _EVEN * sizes.mean())
            if (is_even and even[len(sizes)] > 1) or _width(one.table, groups) > 1:
                found.append(groups)
    return max(found, key=np.max, default=None)
