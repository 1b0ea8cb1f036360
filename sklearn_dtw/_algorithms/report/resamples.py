"""Samples of clustered series, which keep a report's time linear, and agreement between them."""

import numpy as np


def from_each_cluster(
    order: np.ndarray, labels: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw up to `counts[label]` rows of each cluster. `order` lists all rows by value."""
    rows = rng.permutation(order)
    rows = rows[np.argsort(labels[rows], stable=True)]
    ranks = np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
    return rows[ranks < counts[labels[rows]]]


def best_jaccards(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return each cluster's highest Jaccard index with a cluster of another labelling."""
    common = np.zeros((labels.max() + 1, others.max() + 1))
    np.add.at(common, (labels, others), 1)
    either = common.sum(axis=1, keepdims=True) + common.sum(axis=0) - common
    return (common / either).max(axis=1)
