"""Rousseeuw's silhouette, from sums of distances instead of the whole matrix."""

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


def silhouette(series: Collection, labels: np.ndarray, metric: Metric, n_jobs: int | None) -> float:
    """Return the mean silhouette. Labels are 0 to k - 1, and each is in use."""
    n, sizes = len(series), np.bincount(labels)
    check_matrix(n, len(sizes))
    everyone = np.arange(n)
    sums = np.zeros((n, len(sizes)))
    for rows, columns, tile in distance_tiles(series, None, metric, n_jobs):
        present, places = np.unique(labels[columns], return_inverse=True)
        sums[everyone[rows, None], present] += tile @ np.eye(len(present))[places]
    within = sums[everyone, labels] / np.maximum(sizes[labels] - 1, 1)
    sums[everyone, labels] = np.inf
    between = (sums / sizes).min(axis=1)
    scale = np.maximum(within, between)
    defined = (sizes[labels] > 1) & (scale > 0)
    return float(((between - within)[defined] / scale[defined]).sum() / n)
