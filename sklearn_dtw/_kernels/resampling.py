"""Giving series other lengths."""

import math

import numpy as np

from .block import Packed
from .jit import kernel, lean_helper


@lean_helper
def copy_at(
    values: np.ndarray, start: int, length: int, time: float, out: np.ndarray, step: int
) -> None:
    """Write a series' value at a time between its steps into a row of `out`."""
    time = min(max(time, 0.0), length - 1.0)
    before = int(time)
    after = min(before + 1, length - 1)
    count = out.shape[1]
    for channel in range(count):
        low = values[(start + before) * count + channel]
        high = values[(start + after) * count + channel]
        out[step, channel] = low + (time - before) * (high - low) if time > before else low


@lean_helper
def _copy_mean(
    values: np.ndarray, start: int, low: float, high: float, out: np.ndarray, step: int
) -> None:
    """Write a series' mean between two times, in which each step holds for one unit."""
    count, first, last = out.shape[1], int(low), math.ceil(high) - 1
    for channel in range(count):
        # Summing differences from one value keeps a flat series exactly flat.
        anchor = values[np.uint64((start + first) * count + channel)]
        total = (high - last) * (values[np.uint64((start + last) * count + channel)] - anchor)
        for source in range(start + first + 1, start + last):
            total += values[np.uint64(source * count + channel)] - anchor
        out[step, channel] = anchor + total / (high - low)


@kernel
def resample(series: Packed, new_lengths: np.ndarray, repeats: bool, out: np.ndarray) -> None:
    """Write each series at its new length, end to end."""
    values, starts, lengths = series
    written = 0
    for index in range(len(starts)):
        start, old, new = starts[index], lengths[index], new_lengths[index]
        for step in range(new):
            if new < old:
                _copy_mean(values, start, step * old / new, (step + 1) * old / new, out, written)
            else:
                time = step * old // new if repeats else step * (old - 1) / max(new - 1, 1)
                copy_at(values, start, old, time, out, written)
            written += 1
