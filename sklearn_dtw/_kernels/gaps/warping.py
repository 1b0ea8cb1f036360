"""Turning warping paths into smooth maps of time, and reading series along them."""

import numpy as np

from ..block import Packed
from ..jit import kernel
from ..resampling import copy_at


@kernel
def smooth_times(
    series: Packed,
    n_channels: int,
    guide_steps: np.ndarray,
    series_steps: np.ndarray,
    sizes: np.ndarray,
    reaches: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    shifts: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the guide's time for each step of each series, averaged over `reaches` each way.

    Only observed steps say how time is warped: a path is arbitrary inside a gap, so the shifts
    run straight across it. `shifts` has room for a reach and a step on either side.
    """
    values, starts, lengths = series
    read = written = 0
    for index in range(len(starts)):
        length, reach, size = lengths[index], reaches[index], sizes[index]
        for cell in range(size):
            back, forth = np.uint64(read + cell), np.uint64(read + size - 1 - cell)
            firsts[np.uint64(series_steps[back])] = guide_steps[back]
            lasts[np.uint64(series_steps[forth])] = guide_steps[forth]
        last, low, end = 0, 0.0, length - 1
        shifts[reach] = 0.0
        for step in range(1, length):
            seen, place = step == end, (starts[index] + step) * n_channels
            for entry in range(place, place + n_channels):
                seen |= values[np.uint64(entry)] == values[np.uint64(entry)]
            if seen:
                middle = (firsts[np.uint64(step)] + lasts[np.uint64(step)]) / 2
                shifts[np.uint64(reach + step)] = high = middle - step if step < end else 0.0
                for between in range(last + 1, step):
                    share = (between - last) / (step - last)
                    shifts[np.uint64(reach + between)] = low + share * (high - low)
                last, low = step, high
        # The shifts go on past each end with the opposite sign, so that their mean there is 0.
        for step in range(1, reach + 1):
            shifts[np.uint64(reach - step)] = -shifts[np.uint64(reach + step)]
            shifts[np.uint64(reach + end + step)] = -shifts[np.uint64(reach + end - step)]
        total, width = 0.0, 2 * reach + 1
        for step in range(length):
            out[np.uint64(written + step)] = step + total / width
            total += shifts[np.uint64(step + width)] - shifts[np.uint64(step)]
        read, written = read + size, written + length


@kernel
def read_at(series: Packed, times: np.ndarray, out: np.ndarray) -> None:
    """Write each series' values at its times, of which it has one for each step."""
    values, starts, lengths = series
    written = 0
    for index in range(len(starts)):
        for step in range(written, written + lengths[index]):
            copy_at(values, starts[index], lengths[index], times[step], out, step)
        written += lengths[index]
