"""Coresets: rough centres, sensitivities from the distances to them, and a sample."""

import math

import numpy as np

from ..klmedian.bicriteria import k_median
from ..klmedian.update import ShortMedian
from ..lloyd import Clustering
from ..weighted import Weighted
from .sampling import sample_stratified, sensitivities

DEFAULT_EPSILON = 0.05


def auto_size(k: int, epsilon: float, sampling: str = "stratified") -> int:
    """Return a number of draws calibrated by measurement, not Theorem 20's."""
    epsilon = max(epsilon, 1e-9)  # enough to keep every row, and safe to square
    size = math.ceil(2 / epsilon**2 + 2 * k / epsilon)
    return size if sampling == "stratified" else 10 * size


def sensitivity_bounds(rough: Clustering, rule: ShortMedian, objective: str) -> np.ndarray:
    """Bound each series' share of an objective, given its distance to the rough centres."""
    powers, data = {"median": [1], "means": [2], "any": [1, 2]}[objective], rough.data
    stretch = (data.series.lengths.max() * rule.length) ** (1 / rule.job.metric.p)
    each = [
        sensitivities(data.weights, rough.labels, rough.losses**n, stretch=stretch) for n in powers
    ]
    return np.mean(each, axis=0)


def median_coreset(data: Weighted, k: int, size: int, rule: ShortMedian) -> Weighted:
    """Run Corollary 38, Lemma 16 and Theorem 20 for the sum of distances."""
    if size >= len(data):
        return data
    rough = k_median(data, k, rule)
    bounds = sensitivity_bounds(rough, rule, "median")
    return data.reweigh(sample_stratified(bounds, rough.labels, rough.losses, size, rule.job.rng))
