"""The default number of points in a (k,l)-median centre."""

import math

import numpy as np

from ..._engine.klmedian.simplification import count_turns
from ..weighted import Weighted

# All constants here change results.
# The fewest points, in square roots of the length. True classes are matched worse with fewer.
_ROOTS = 3
# A cycle needs a point for its peak and one for its trough. The third is for its flanks.
_POINTS_PER_TURN = 1.5
# A turn is a swing of at least this many deviations of the series, and of its white noise.
_SWING, _NOISE_SWING = 0.75, 5
# The series that are looked at, and the share of them whose turns a centre must hold.
_ROWS, _COVERED = 32, 0.9


def _least_swings(x: np.ndarray) -> np.ndarray:
    """Return the swing that counts as a turn, for each of some series (n, length, channels)."""
    power = np.abs(np.fft.rfft(x - x[:, :1], axis=1)[:, 1:]) ** 2
    # Cycles and trends raise few frequencies, so the median power is that of the noise.
    noise = np.sqrt(np.sort(power, axis=1)[:, power.shape[1] // 2] / (x.shape[1] * math.log(2)))
    return np.maximum(_SWING * x.std(axis=1), _NOISE_SWING * noise)


def default_center_length(data: Weighted) -> int:
    """Return few points where few carry the shape, and more for series of many cycles."""
    median, cumulative = data.median_length(), np.cumsum(data.weights)
    fewest = min(math.ceil(_ROOTS * math.sqrt(median)), median)
    marks = (np.arange(_ROWS) + 0.5) / _ROWS * cumulative[-1]
    sample, needs = data.series.take(np.searchsorted(cumulative, marks)), np.zeros(_ROWS)
    for length in np.unique(sample.lengths[sample.lengths > fewest]):
        x = sample.take(rows := np.flatnonzero(sample.lengths == length)).padded()
        turns = np.array(list(map(count_turns, x, _least_swings(x))))
        needs[rows] = np.minimum(_POINTS_PER_TURN * turns, length)
    return max(fewest, math.ceil(np.sort(needs)[int(_COVERED * _ROWS)]))
