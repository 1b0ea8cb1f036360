"""Spectral clustering of several views, whose embeddings are joined."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import vq
from scipy.linalg import eigh, polar, qr

from .modularity import JointGraph, count_links, memberships
from .neighborhoods import Modes, Neighborhood
from .separation import kept_whole

# These constants change results.
# Each series has sqrt(n / k) links within these limits. Half or twice that does as well.
_FEWEST_LINKS, MOST_LINKS = 3, 50
# Beyond the k-th, this many eigenvectors of a view fade out. From 4 to 16 do equally well.
_SPARE_MODES = 12
_MAX_ROUNDS = 30
# For choosing k: the most clusters tried, and the fewest rows for each.
_MOST_CLUSTERS, _FEWEST_ROWS = 50, 3
# A larger power favours more clusters. From 0.1 to 0.2 do nearly as well.
_CHANCE_POWER = 0.15


class Partition(NamedTuple):
    labels: np.ndarray
    embedding: np.ndarray


def _unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)


def _embedding(modes: Modes, k: int) -> np.ndarray:
    """Return one view's embedding, which is larger the more clearly it has k parts."""
    values = modes.values[: k + _SPARE_MODES]
    fading = np.minimum((k + _SPARE_MODES - np.arange(len(values))) / (_SPARE_MODES + 1), 1)
    points = modes.vectors[:, : len(values)] * np.maximum(values, 0) ** 2 * fading
    return _unit_rows(points) * np.sqrt(modes.say(k))


def _joined(all_modes: Sequence[Modes], k: int) -> np.ndarray:
    """Return the k directions on which the views' embeddings agree most."""
    points = np.hstack([_embedding(modes, k) for modes in all_modes])
    directions = eigh(points.T @ points)[1][:, ::-1][:, :k]
    return qr(points @ directions, mode="economic")[0]


def _assign(basis: np.ndarray) -> Partition:
    """Run k-means from the pivots of a QR factorisation (Damle, Minden and Ying, 2019)."""
    k, points = basis.shape[1], _unit_rows(basis)
    pivots = qr(basis.T, mode="r", pivoting=True)[1][:k]
    labels = np.abs(basis @ polar(basis[pivots].T)[0]).argmax(axis=1)
    labels[pivots] = np.arange(k)
    for _ in range(_MAX_ROUNDS):
        members = np.eye(k)[labels]
        moved, _ = vq(points, members.T @ points / members.sum(axis=0)[:, None])
        if (moved == labels).all() or len(np.unique(moved)) < k:
            break
        labels = moved
    return Partition(labels, points)


def _modes(neighborhoods: Sequence[Neighborhood], n_links: int, k: int) -> list[Modes]:
    return [Modes.of(one, n_links, k + _SPARE_MODES) for one in neighborhoods]


def partition(neighborhoods: Sequence[Neighborhood], k: int, n_links: int | None) -> Partition:
    """Split n series into k clusters, none of them empty, where k is at most n."""
    n = len(neighborhoods[0].scales)
    if k in (1, n):
        return Partition(np.arange(n) % k, np.eye(k)[np.arange(n) % k])
    n_links = n_links or int(np.clip(np.rint(np.sqrt(n / k)), _FEWEST_LINKS, MOST_LINKS))
    found = _assign(_joined(_modes(neighborhoods, n_links, k), k))
    return found._replace(labels=kept_whole(neighborhoods, found.labels))


def choose_k(neighborhoods: Sequence[Neighborhood]) -> int:
    """Return the number of clusters, from 2 up, that keeps most links inside, given chance.

    Modularity subtracts chance, so it gains next to nothing beyond ten clusters. Dividing by
    a power of chance rewards each doubling of k alike.
    """
    n = len(neighborhoods[0].scales)
    most = min(n // _FEWEST_ROWS, _MOST_CLUSTERS)
    if most <= 2:
        return min(n, 2)
    graph = JointGraph.of(neighborhoods)
    if graph.groups is not None:
        return int(graph.groups.max()) + 1
    all_modes = _modes(neighborhoods, count_links(n), most)

    def score(k: int) -> float:
        labels = _assign(_joined(all_modes, k)).labels
        inside, chance = graph.inside_and_chance(memberships(np.arange(n), labels))
        return inside / chance**_CHANCE_POWER

    return max(range(2, most + 1), key=score)
