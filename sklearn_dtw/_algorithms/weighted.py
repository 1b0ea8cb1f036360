"""Weighted series, and their canonical form."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .._engine.collection import Collection
from .._engine.ordering import distinct_series


def draw(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return `count` rows in random order, each about as often as its share of the scores.

    The scores are laid end to end and cut into equal strata, and each stratum gives one row.
    """
    cumulative = scores.cumsum()
    marks = (rng.permutation(count) + rng.random(count)) * (cumulative[-1] / max(count, 1))
    return cumulative[:-1].searchsorted(marks, side="right")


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
        """Return at most `count` rows that stand for all, up to a common factor."""
        if len(self) <= count:
            return self
        rows, visits = np.unique(draw(self.weights, count, rng), return_counts=True)
        return Weighted(self.series.take(rows), visits.astype(np.float64))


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
