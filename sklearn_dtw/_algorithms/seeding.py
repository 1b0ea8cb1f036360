"""Choosing the series that start a clustering."""

import math

import numpy as np

from .._engine.collection import Collection
from .._engine.distances import center_costs
from .lloyd import CenterRule, Clustering
from .weighted import Weighted


def _draw(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    cumulative = np.cumsum(scores)
    return np.searchsorted(cumulative[:-1], rng.random(count) * cumulative[-1], "right")


def plus_plus(data: Weighted, k: int, rule: CenterRule, greedy: bool) -> Clustering:
    """Draw each centre in proportion to the loss so far; if greedy, the best of some."""
    job, centers = rule.job, []
    labels, losses = np.zeros(len(data), np.int64), np.full(len(data), np.inf)
    scores = data.weights
    for number in range(k):
        n_trials = 2 + int(math.log(k)) if greedy and number else 1
        rows = _draw(scores, n_trials, job.rng)
        trials = [rule.center_of(data.series[row]) for row in rows]
        costs = center_costs(data.series, Collection.of(trials), job.metric, job.n_jobs)
        outcomes = np.minimum(rule.losses(costs), losses)
        best = (outcomes * data.weights).sum(axis=1).argmin()
        centers.append(trials[best])
        labels[outcomes[best] < losses] = number
        losses = outcomes[best]
        scores = data.weights * losses if losses.any() else data.weights
    return Clustering(centers, labels, losses, data.total(losses))


def random_centers(data: Weighted, k: int, rule: CenterRule) -> list[np.ndarray]:
    """Draw distinct series by weight. With fewer than k of them, some repeat."""
    shares = data.weights / data.weights.sum()
    rows = rule.job.rng.choice(len(data), min(k, len(data)), replace=False, p=shares)
    return [rule.center_of(data.series[row]) for row in np.resize(rows, k)]
