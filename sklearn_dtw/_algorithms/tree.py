"""Agglomerative clustering: SciPy's linkage over a condensed matrix of DTW distances."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster

from .._engine.collection import Collection
from .._engine.metric import Metric
from .._engine.pairwise import distance_tiles


def _place(first: Any, second: Any, n: int) -> Any:
    """Return where a condensed matrix holds the pair of rows `first` < `second`."""
    return first * (2 * n - first - 3) // 2 + second - 1


def condensed_distances(
    series: Collection, metric: Metric, n_jobs: int | None, advance: Callable[[int], Any]
) -> np.ndarray:
    """Return the upper triangle of the distance matrix, row after row, as SciPy takes it."""
    n, everyone = len(series), np.arange(len(series))
    out = np.empty(n * (n - 1) // 2)
    for rows, columns, tile in distance_tiles(series, None, metric, n_jobs):
        first, second = everyone[rows, None], everyone[columns]
        if (upper := first < second).any():
            out[_place(first, second, n)[upper]] = tile[upper]
            advance(int(upper.sum()))
    return out


def sums_within(condensed: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each row's sum of distances to the rows that have its label."""
    n, sums = len(labels), np.zeros(len(labels))
    for row in range(n - 1):
        later = condensed[_place(row, row + 1, n) : _place(row, n, n)]
        later = later * (labels[row + 1 :] == labels[row])
        sums[row] += later.sum()
        sums[row + 1 :] += later
    return sums


def cut(tree: np.ndarray, n_merges: int) -> np.ndarray:
    """Return the labels, from 0, after the first merges of a linkage matrix."""
    by_rank = tree.copy()
    by_rank[:, 2] = np.arange(1, len(tree) + 1)  # equal heights could not be cut between
    return fcluster(by_rank, n_merges + 0.5, "distance") - 1


def with_leaves_renamed(tree: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Return a linkage matrix in which leaf i has the number `names[i]`."""
    nodes = np.concatenate([names, len(names) + np.arange(len(tree))])
    return np.column_stack([np.sort(nodes[tree[:, :2].astype(int)], axis=1), tree[:, 2:]])
