"""Choosing the series that start a clustering."""

import math

import numpy as np

from .._engine.collection import Collection
from .._engine.nearest import Nearest, costs_with_each
from .lloyd import CenterRule, Clustering
from .weighted import Weighted


def _draw(scores: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    cumulative = np.cumsum(scores)
    return np.searchsorted(cumulative[:-1], rng.random(count) * cumulative[-1], "right")


def plus_plus(data: Weighted, k: int, rule: CenterRule, greedy: bool) -> Clustering:
    """Draw each centre in proportion to the loss so far; if greedy, the best of some."""
    job, centers = rule.job, []
    labels, costs = np.zeros(len(data), np.int64), np.full(len(data), np.inf)
    scores = data.weights
    for number in range(k):
        n_trials = 2 + int(math.log(k)) if greedy and number else 1
        rows = _draw(scores, n_trials, job.rng)
        trials = Collection.of([rule.center_of(data.series[row]) for row in rows])
        so_far = Nearest(labels, costs)
        outcomes = costs_with_each(data.series, trials, job.metric, job.n_jobs, so_far)
        best = (rule.losses(outcomes) * data.weights).sum(axis=1).argmin()
        centers.append(trials[best])
        labels[outcomes[best] < costs] = number
        costs, losses = outcomes[best], rule.losses(outcomes[best])
        scores = data.weights * losses if losses.any() else data.weights
    return Clustering(centers, labels, losses, data.total(losses), costs)


def random_centers(data: Weighted, k: int, rule: CenterRule) -> list[np.ndarray]:
    """Draw distinct series by weight. With fewer than k of them, some repeat."""
    shares = data.weights / data.weights.sum()
    rows = rule.job.rng.choice(len(data), min(k, len(data)), replace=False, p=shares)
    return [rule.center_of(data.series[row]) for row in np.resize(rows, k)]
