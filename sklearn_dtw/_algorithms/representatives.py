"""Choosing the member that stands for each cluster."""

import numpy as np

from .._engine.collection import Collection
from .._engine.ordering import distinct_series

# A few missing readings should not keep the most central member from standing for its cluster.
_NEARLY_AS_COMPLETE = 0.95


def nearest_members(labels: np.ndarray, losses: np.ndarray, k: int) -> np.ndarray:
    """Return each cluster's first row of least loss, or -1 if none has a finite loss."""
    least, rows = np.full(k, np.inf), np.full(k, len(labels))
    np.minimum.at(least, labels, losses)
    winners = np.flatnonzero(losses == least[labels])
    np.minimum.at(rows, labels[winners], winners)
    return np.where(least < np.inf, rows, -1)


def rows_of(centers: Collection, series: Collection, rows: np.ndarray) -> np.ndarray:
    """Return for each centre the first of the `rows` that equals it. There must be one."""
    groups = distinct_series(Collection.of([*series.take(rows), *centers]))[1]
    return rows[np.unique(groups, return_index=True)[1][groups[len(rows) :]]]


def observed_steps(series: Collection) -> np.ndarray:
    """Count each series' steps with values. A step that lacks some channels counts in part."""
    series = series.unfilled().compact()
    return np.add.reduceat(~np.isnan(series.values), series.starts, dtype=int).mean(axis=1)


def is_well_observed(members: Collection, weights: np.ndarray | None = None) -> np.ndarray:
    """Mark the members that are about as complete as the most complete quarter of them.

    Only these may stand for a cluster. A filled gap is smooth, and so nearer to the other
    members than real values would be.
    """
    shares = observed_steps(members) / members.lengths
    upper_quartile = np.quantile(shares, 0.75, weights=weights, method="inverted_cdf")
    return shares >= _NEARLY_AS_COMPLETE * upper_quartile


def typical_members(
    series: Collection,
    labels: np.ndarray,
    losses: np.ndarray,
    weights: np.ndarray | None = None,
    k: int | None = None,
) -> np.ndarray:
    """Return each cluster's well-observed row of least loss, or -1 if it has no members.

    A row without weight is no member.
    """
    weights = np.ones(len(labels)) if weights is None else weights
    losses = np.where(weights > 0, losses, np.inf)
    for label in np.unique(labels[series.unfilled().with_gaps()]):
        if len(rows := np.flatnonzero((labels == label) & (weights > 0))):
            losses[rows[~is_well_observed(series.take(rows), weights[rows])]] = np.inf
    return nearest_members(labels, losses, k or labels.max() + 1)


def usual_distances(
    distances: np.ndarray, labels: np.ndarray, weights: np.ndarray, k: int
) -> np.ndarray:
    """Return each cluster's mean distance, or the mean of all series if that is larger."""
    sums, sizes = np.bincount(labels, weights * distances, k), np.bincount(labels, weights, k)
    return np.maximum(sums / np.where(sizes > 0, sizes, 1), sums.sum() / sizes.sum())
