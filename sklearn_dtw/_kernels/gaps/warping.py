"""Turning warping paths into smooth maps of time, and reading series along them."""

import numpy as np

from ..block import Packed
from ..jit import helper, kernel
from ..resampling import copy_at


@helper
def _spread_over_gaps(shifts: np.ndarray, matches: np.ndarray, length: int) -> None:
    """Turn sums of shifts into means, and draw straight lines where there are none."""
    shifts[0] = shifts[length - 1] = 0.0
    last = 0
    for step in range(1, length):
        if matches[step] or step == length - 1:
            shifts[step] /= max(matches[step], 1.0)
            for between in range(last + 1, step):
                share = (between - last) / (step - last)
                shifts[between] = shifts[last] + share * (shifts[step] - shifts[last])
            last = step


@helper
def _mirrored(shifts: np.ndarray, length: int, step: int) -> float:
    """Continue the shifts past each end with the opposite sign, so that their mean there is 0."""
    if step < 0:
        return -shifts[min(-step, length - 1)]
    return shifts[step] if step < length else -shifts[max(2 * (length - 1) - step, 0)]


@kernel
def smooth_times(
    series: Packed,
    n_channels: int,
    guide_steps: np.ndarray,
    series_steps: np.ndarray,
    sizes: np.ndarray,
    reaches: np.ndarray,
    shifts: np.ndarray,
    matches: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the guide's time for each step of each series, averaged over `reaches` each way.

    Only observed steps say how time is warped: a path is arbitrary inside a gap.
    """
    values, starts, lengths = series
    read = written = 0
    for index in range(len(starts)):
        length, reach = lengths[index], reaches[index]
        for step in range(length):
            shifts[step] = matches[step] = 0.0
        for cell in range(read, read + sizes[index]):
            step, seen = series_steps[cell], False
            for channel in range(n_channels):
                value = values[(starts[index] + step) * n_channels + channel]
                seen |= value == value
            shifts[step] += guide_steps[cell] - step
            matches[step] += seen
        read += sizes[index]
        _spread_over_gaps(shifts, matches, length)
        total = 0.0
        for step in range(length):
            out[written + step] = step + total / (2 * reach + 1)
            total += _mirrored(shifts, length, step + reach + 1)
            total -= _mirrored(shifts, length, step - reach)
        written += length


@kernel
def read_at(series: Packed, times: np.ndarray, out: np.ndarray) -> None:
    """Write each series' values at its times, of which it has one for each step."""
    values, starts, lengths = series
    written = 0
    for index in range(len(starts)):
        for step in range(written, written + lengths[index]):
            copy_at(values, starts[index], lengths[index], times[step], out, step)
        written += lengths[index]
