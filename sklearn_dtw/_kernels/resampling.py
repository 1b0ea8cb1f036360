"""Giving series other lengths."""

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
    channel = 0
    while channel < count:  # as a range, this would be vectorised, which is slow for few channels
        low = values[np.uint64((start + before) * count + channel)]
        high = values[np.uint64((start + after) * count + channel)]
        value = low + (time - before) * (high - low) if time > before else low
        out[np.uint64(step), np.uint64(channel)] = value
        channel += 1


@lean_helper
def _copy_means(
    values: np.ndarray, start: int, old: int, new: int, out: np.ndarray, written: int
) -> None:
    """Write a series' means over `new` equal spans of time, in which each step holds as long."""
    count, per_unit = out.shape[1], 1 / old
    for channel in range(count):
        # A step lasts `new` units and a span `old`. `left` units of the current step remain.
        item, left = np.uint64(start * count + channel), new
        for step in range(written, written + new):
            # Summing differences from one value keeps a flat series exactly flat.
            anchor, total, needed = values[item], 0.0, old - left
            while needed >= new:
                item, needed = item + np.uint64(count), needed - new
                total += values[item] - anchor
            item, left, total = item + np.uint64(count), new - needed, total * new
            if needed:
                total += needed * (values[item] - anchor)
            out[np.uint64(step), channel] = anchor + total * per_unit


@kernel
def resample(series: Packed, new_lengths: np.ndarray, repeats: bool, out: np.ndarray) -> None:
    """Write each series at its new length, end to end."""
    values, starts, lengths = series
    written = 0
    for index in range(len(starts)):
        start, old, new = starts[index], lengths[index], new_lengths[index]
        if new < old:
            _copy_means(values, start, old, new, out, written)
        else:
            for step in range(new):
                time = step * old // new if repeats else step * (old - 1) / max(new - 1, 1)
                copy_at(values, start, old, time, out, written + step)
        written += new
