"""Weighted series, and their canonical form."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._engine.collection import Collection
from .._engine.ordering import distinct_series, label_order


def draw(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return `count` rows in ascending order, each about as often as its share of the scores.

    The scores are laid end to end and cut into equal strata, and each stratum gives one row.
    """
    cumulative = scores.cumsum()
    marks = (np.arange(count) + rng.random(count)) * (cumulative[-1] / max(count, 1))
    return cumulative[:-1].searchsorted(marks, side="right")


def draw_from_each(
    labels: np.ndarray, weights: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw rows by weight, in order of label, as many of each label as its count."""
    order, totals = label_order(labels), np.bincount(labels, weights)
    scores = weights / totals[labels] * counts[labels]
    return order[draw(scores[order], int(counts.sum()), rng)]


def weighted_sample(
    weights: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `count` rows, and weights under which they stand for all."""
    if len(weights) <= count:
        return np.arange(len(weights)), weights
    visits = np.bincount(draw(weights, count, rng))
    rows = visits.nonzero()[0]
    return rows, visits[rows] * (weights.sum() / count)


@dataclass(frozen=True, slots=True)
class Weighted:
    series: Collection
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: np.ndarray | slice) -> Weighted:
        return Weighted(self.series.take(rows), self.weights[rows])

    def reweigh(self, multipliers: np.ndarray) -> Weighted:
        """Multiply the weights, and keep the rows that have some left."""
        rows = np.flatnonzero(multipliers)
        return Weighted(self.series.take(rows), self.weights[rows] * multipliers[rows])

    def total(self, values: np.ndarray) -> float:
        # Not a dot product, whose BLAS threads would compete with ours.
        return float((self.weights * values).sum())

    def median_length(self) -> int:
        lengths = self.series.lengths
        if (lengths == lengths[0]).all():
            return int(lengths[0])
        return int(np.quantile(lengths, 0.5, weights=self.weights, method="inverted_cdf"))

    def sample(self, count: int, rng: np.random.Generator) -> Weighted:
        """Return at most `count` rows that stand for all."""
        rows, weights = weighted_sample(self.weights, count, rng)
        return Weighted(self.series.take(rows), weights)


def canonical(series: Collection, weights: np.ndarray) -> tuple[Weighted, np.ndarray]:
    """Drop zero weights, merge equal series and order them by value.

    Whatever is drawn from the result is the same for any order of the rows, and for a
    row repeated or given a whole weight. Also return each row's place in the result,
    which is -1 for a dropped row.
    """
    kept = np.flatnonzero(weights)
    firsts, groups = distinct_series(series.take(kept))
    places = np.full(len(series), -1)
    places[kept] = groups
    merged = np.bincount(groups, weights[kept])
    return Weighted(series.take(kept[firsts]), merged), places
