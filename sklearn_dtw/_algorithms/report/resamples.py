"""Samples of clustered series, which keep a report's time linear, and agreement between them."""

import numpy as np

from ..._engine.collection import Collection

# The median size of a second difference of white noise, in standard deviations.
_MEDIAN_BEND = 0.6745 * np.sqrt(6)


def from_each_cluster(
    order: np.ndarray, labels: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw up to `counts[label]` rows of each cluster. `order` lists all rows by value."""
    rows = rng.permutation(order)
    rows = rows[np.argsort(labels[rows], stable=True)]
    ranks = np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
    return rows[ranks < counts[labels[rows]]]


def jittered(series: Collection, most: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Move each series as far as measuring it again would: by sqrt(2) times its own noise.

    `most` bounds each series' noise, which the bends of a short, sharp shape overstate.

    A fit can split pure noise along the same chance feature, such as the first value or
    the mean, in every sample of the rows. It cannot once the noise itself is drawn anew.
    """
    bends = np.abs(np.diff(series.padded(max(series.lengths.max(), 3)), 2, axis=1))
    counts = (~np.isnan(bends)).sum(axis=1, keepdims=True)
    middle = np.hstack([(counts - 1) // 2, counts // 2])
    medians = np.take_along_axis(np.sort(bends, axis=1), middle, axis=1).mean(axis=1)  # NaN last
    noise = np.minimum(np.nan_to_num(medians) / _MEDIAN_BEND, most[:, None])
    values = series.compact().values
    values += np.sqrt(2) * noise.repeat(series.lengths, axis=0) * rng.standard_normal(values.shape)
    return list(Collection.end_to_end(values, series.lengths))


def best_jaccards(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return each cluster's highest Jaccard index with a cluster of another labelling."""
    common = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(common, (labels, others), 1)
    either = common.sum(axis=1, keepdims=True) + common.sum(axis=0) - common
    return (common / either).max(axis=1)
