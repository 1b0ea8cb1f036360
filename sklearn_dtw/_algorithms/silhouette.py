"""Rousseeuw's silhouette, from sums of distances instead of the whole matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._engine.collection import Collection
from .._engine.limits import check_matrix
from .._engine.metric import Metric
from .._engine.ordering import distinct_series
from .._engine.pairwise import distance_tiles


def sample_rows(
    series: Collection, labels: np.ndarray, size: int | None, rng: np.random.Generator
) -> np.ndarray:
    """Draw up to `size` rows, whose series do not depend on the order of the rows."""
    if size is None or size >= len(series):
        return np.arange(len(series))
    by_value = np.lexsort((np.unique(labels, return_inverse=True)[1], distinct_series(series)[1]))
    return by_value[rng.permutation(len(series))[:size]]


def silhouettes(
    series: Collection,
    labels: np.ndarray,
    metric: Metric,
    n_jobs: int | None,
    advance: Callable[[int], Any],
    against: np.ndarray | None = None,
) -> np.ndarray:
    """Return each series' silhouette. Labels are 0 to k - 1, and each is in use.

    Mean distances are taken to all rows, or only to the rows `against`, which must hold
    two of every cluster that has two. `advance` is told the pairs that each step measures.
    """
    n, k, everyone = len(series), labels.max() + 1, np.arange(len(series))
    check_matrix(n, k)
    others = None if against is None else series.take(against)
    against = everyone if against is None else against
    sums, other_labels = np.zeros((n, k)), labels[against]
    for rows, columns, tile in distance_tiles(series, others, metric, n_jobs):
        present, places = np.unique(other_labels[columns], return_inverse=True)
        sums[everyone[rows, None], present] += tile @ np.eye(len(present))[places]
        advance(tile.size)
    sizes = np.bincount(other_labels)
    n_peers = sizes[labels] - np.isin(everyone, against)
    within = sums[everyone, labels] / np.maximum(n_peers, 1)
    sums[everyone, labels] = np.inf
    between = (sums / sizes).min(axis=1)
    scale = np.maximum(within, between)
    return np.divide(between - within, scale, out=np.zeros(n), where=(n_peers > 0) & (scale > 0))
