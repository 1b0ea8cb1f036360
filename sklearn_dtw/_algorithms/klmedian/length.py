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


def _least_swings(series: np.ndarray) -> np.ndarray:
    """Return the swing that counts as a turn, for each channel of a series."""
    power = np.abs(np.fft.rfft(series - series[0], axis=0)[1:]) ** 2
    # Cycles and trends raise few frequencies, so the median power is that of the noise.
    noise = np.sqrt(np.sort(power, axis=0)[len(power) // 2] / (len(series) * math.log(2)))
    return np.maximum(_SWING * series.std(axis=0), _NOISE_SWING * noise)


def default_center_length(data: Weighted) -> int:
    """Return few points where few carry the shape, and more for series of many cycles."""
    median, cumulative = data.median_length(), np.cumsum(data.weights)
    fewest = min(math.ceil(_ROOTS * math.sqrt(median)), median)
    marks = (np.arange(_ROWS) + 0.5) / _ROWS * cumulative[-1]
    sample, needs = data.series.take(np.searchsorted(cumulative, marks)), np.zeros(_ROWS)
    for row in np.flatnonzero(sample.lengths > fewest):
        turns = count_turns(sample[row], _least_swings(sample[row]))
        needs[row] = min(_POINTS_PER_TURN * turns, sample.lengths[row])
    return max(fewest, math.ceil(np.sort(needs)[int(_COVERED * _ROWS)]))
