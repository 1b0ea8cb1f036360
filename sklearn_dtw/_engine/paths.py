"""Warping paths of many pairs."""

from typing import NamedTuple

import numpy as np

from .._kernels.paths import paired_paths
from .collection import Collection
from .metric import Metric

_CELLS_PER_STEP = 64  # speed only: what walking a path costs


class Paths(NamedTuple):
    """Paths laid end to end, each from its last cell back to its first."""

    center_steps: np.ndarray
    series_steps: np.ndarray
    sizes: np.ndarray
    costs: np.ndarray


def path_cells(center_lengths: np.ndarray | int, series: Collection, metric: Metric) -> np.ndarray:
    """Return the work of each series' alignment, in cells of a plain distance."""
    cells = metric.cells(series.lengths, center_lengths)
    return cells * (series.n_channels + 1) + _CELLS_PER_STEP * series.lengths


def find_paths(
    centers: Collection,
    series: Collection,
    metric: Metric,
    penalties: np.ndarray | None = None,
    guesses: np.ndarray | None = None,
) -> Paths:
    """Align each series to the centre at its position, in a single kernel call.

    `penalties` replace the metric's, pair by pair. Pairs align faster if their costs are
    within the `guesses`.
    """
    n = len(series)
    costs, sizes = np.empty(n), np.empty(n, np.int64)
    steps = np.empty((2, centers.lengths.sum() + series.lengths.sum()), np.int64)
    guesses = np.full(n, np.inf) if guesses is None else guesses
    settings = metric.for_pairs(series, penalties, records_moves=True)
    paired_paths(centers.packed, series.packed, *settings, guesses, costs, steps, sizes)
    used = sizes.sum()
    return Paths(steps[0, :used], steps[1, :used], sizes, costs)
