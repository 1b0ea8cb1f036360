"""Coresets: cells from rough centres, sensitivities from cells, and a sample."""

import math
from dataclasses import dataclass

import numpy as np

from ..klmedian.bicriteria import k_median
from ..klmedian.update import Median
from ..weighted import Weighted
from .sampling import sample_independently, sample_stratified, sensitivities

DEFAULT_EPSILON = 0.05


def default_center_length(median_length: int) -> int:
    return min(math.ceil(3 * math.sqrt(median_length)), median_length)


def auto_size(k: int, epsilon: float, sampling: str = "stratified") -> int:
    """Return a number of draws calibrated by measurement, not Theorem 20's."""
    epsilon = max(epsilon, 1e-9)  # enough to keep every row, and safe to square
    size = math.ceil(2 / epsilon**2 + 2 * k / epsilon)
    return size if sampling == "stratified" else 10 * size


@dataclass(frozen=True)
class Cells:
    """Each series' nearest rough centre, and its distance to it."""

    labels: np.ndarray
    distances: np.ndarray

    def bounds(self, data: Weighted, rule: Median, objective: str = "any") -> np.ndarray:
        """Return the sensitivity bounds of the series for an objective."""
        powers = {"median": [1], "means": [2], "any": [1, 2]}[objective]
        stretch = (data.series.lengths.max() * rule.length) ** (1 / rule.job.metric.p)
        each = [
            sensitivities(data.weights, self.labels, self.distances**power, stretch=stretch)
            for power in powers
        ]
        return np.mean(each, axis=0)

    def draw(
        self, bounds: np.ndarray, size: int, rule: Median, sampling: str = "stratified"
    ) -> np.ndarray:
        """Return a multiplier for each series, from `size` draws."""
        if size >= len(bounds):
            return np.ones(len(bounds))
        if sampling == "independent":
            return sample_independently(bounds, size, rule.job.rng)
        return sample_stratified(bounds, self.labels, self.distances, size, rule.job.rng)


def rough_cells(data: Weighted, k: int, rule: Median) -> Cells:
    _, labels, distances = k_median(data, k, rule)
    return Cells(labels, distances)


def median_coreset(data: Weighted, k: int, size: int, rule: Median) -> Weighted:
    """Run Corollary 38, Lemma 16 and Theorem 20 for the sum of distances."""
    if size >= len(data):
        return data
    cells = rough_cells(data, k, rule)
    return data.reweigh(cells.draw(cells.bounds(data, rule, "median"), size, rule))
