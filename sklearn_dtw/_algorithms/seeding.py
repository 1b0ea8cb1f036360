"""Choosing the series that start a clustering."""

import math

import numpy as np

from .._engine.nearest import Nearest, costs_with_each
from .lloyd import CenterRule, Clustering, assign
from .weighted import Weighted, draw


def plus_plus(data: Weighted, k: int, rule: CenterRule, greedy: bool) -> Clustering:
    """Draw each centre in proportion to the loss so far; if greedy, take the best of a few."""
    job, centers = rule.job, []
    labels, costs = np.zeros(len(data), np.int64), np.full(len(data), np.inf)
    scores = data.weights
    for number in range(k):
        n_trials = 2 + int(math.log(k)) if greedy and number else 1  # as in scikit-learn
        trials = rule.centers_of(data.series.take(draw(scores, n_trials, job.rng)))
        so_far = Nearest(labels, costs)
        outcomes = costs_with_each(data.series, trials, job.metric, job.n_jobs, so_far)
        best = (rule.losses(outcomes) * data.weights).sum(axis=1).argmin()
        centers.append(trials[best])
        labels[outcomes[best] < costs] = number
        costs, losses = outcomes[best], rule.losses(outcomes[best])
        scores = data.weights * losses if losses.any() else data.weights
    return Clustering(data, centers, labels, costs, losses, data.total(losses), 0)


def at_random(data: Weighted, k: int, rule: CenterRule) -> Clustering:
    """Draw the centres by weight alone."""
    centers = rule.centers_of(
        data.series.take(rule.job.rng.permutation(draw(data.weights, k, rule.job.rng)))
    )
    return assign(data, list(centers), rule)
