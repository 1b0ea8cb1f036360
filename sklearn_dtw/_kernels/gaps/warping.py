"""Laying a guide over a series along their warping path."""

import numpy as np

from ..block import Packed
from ..jit import helper, kernel
from ..resampling import copy_at

# Half the width, as a share of the length, over which a warp is smoothed.
_SMOOTHING = 0.035


@helper
def _spread_over_gaps(shifts: np.ndarray, matches: np.ndarray, length: int) -> None:
    """Turn sums of shifts into means, and draw straight lines where there are none."""
    last, last_shift = -1, 0.0
    for step in range(length + 1):
        if step == length or matches[step]:
            shift = shifts[step] / matches[step] if step < length else 0.0
            for between in range(last + 1, step + 1):
                share = (between - last) / (step - last)
                shifts[between] = last_shift + share * (shift - last_shift)
            last, last_shift = step, shift


@kernel
def warp(
    guides: Packed,
    series: Packed,
    guide_steps: np.ndarray,
    series_steps: np.ndarray,
    sizes: np.ndarray,
    shifts: np.ndarray,
    matches: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each guide as its path lays it over the series of the same length.

    Only observed steps say how time is warped: a path is arbitrary inside a gap.
    """
    values, starts, lengths = series
    count, read, written = out.shape[1], 0, 0
    for index in range(len(starts)):
        length = lengths[index]
        for step in range(length):
            shifts[step] = matches[step] = 0.0
        for cell in range(read, read + sizes[index]):
            step, seen = series_steps[cell], False
            for channel in range(count):
                value = values[(starts[index] + step) * count + channel]
                seen |= value == value
            shifts[step] += guide_steps[cell] - step
            matches[step] += seen
        read += sizes[index]
        _spread_over_gaps(shifts, matches, length)
        reach = max(int(_SMOOTHING * length), 1)
        total = 0.0
        for step in range(-reach, reach + 1):
            total += shifts[min(max(step, 0), length - 1)]
        for step in range(length):
            time = step + total / (2 * reach + 1)
            copy_at(guides[0], guides[1][index], length, time, out, written + step)
            total += shifts[min(step + reach + 1, length - 1)] - shifts[max(step - reach, 0)]
        written += length
