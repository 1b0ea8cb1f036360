"""Sums over warping paths, from which both mean algorithms take their steps."""

import numpy as np

from .block import Packed, Settings, longest, new_block, put_band, put_columns, put_shared_rows
from .costs import take_results
from .jit import kernel
from .paths import align, new_trail
from .sweep import room_for_moves
from .vector import LANES


@kernel
def sum_residuals(
    center: np.ndarray,
    series: Packed,
    observed: np.ndarray,
    weights: np.ndarray,
    settings: Settings,
    guesses: np.ndarray,
    rates: np.ndarray,
    minibatch: int,
    sums: np.ndarray,
    counts: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Align the series to a flat centre and add up the residuals at each of its values.

    `observed` is the series' buffer with NaN for values that must not count. Where
    there are `rates`, the centre takes a subgradient step after every `minibatch` series,
    and the sums start again from zero. A series whose cost is within its guess aligns faster.
    """
    _, starts, lengths = series
    count, zero = settings.n_channels, np.int64(0)
    length = len(center) // count
    center_length = np.empty(1, np.int64)
    center_length[0] = length
    block = new_block(length, longest(lengths, zero, len(lengths)), settings)
    trail = new_trail(block, count)
    moves = np.empty(0, np.uint8)
    first, n_series = int(zero), len(lengths)
    while first < n_series:
        # A vector never reaches into the next minibatch, which must meet the moved centre.
        stop = min(first + LANES, (first // minibatch + 1) * minibatch, n_series)
        n_rows = put_shared_rows(block, center, zero, length, count)
        n_columns = put_columns(block, series, first, count)
        extent = put_band(block, n_rows, n_columns, center_length, lengths, first, settings.window)
        moves = room_for_moves(moves, extent)
        align(block, extent, lengths, first, settings, guesses, moves, trail)
        take_results(block, lengths, first, costs)
        for index in range(first, stop):
            lane, start, weight, step = index - first, starts[index], weights[index], 0
            while trail[step, lane, 1] >= 0:
                target = (trail[step, lane, 0] - n_rows + length) * count
                source = (start + trail[step, lane, 1]) * count
                channel = 0
                while True:  # as a range, this would be vectorised, which is slow for few channels
                    value, item = observed[np.uint64(source + channel)], np.uint64(target + channel)
                    if value == value:
                        sums[item] += weight * (value - center[item])
                        counts[item] += weight
                    if (channel := channel + 1) == count:
                        break
                step += 1
        if len(rates) and (stop % minibatch == 0 or stop == n_series):
            rate = rates[first // minibatch]
            for at in range(len(center)):
                # Capped so that no value moves past the mean of those aligned to it.
                center[at] += sums[at] / max(counts[at], 1 / rate)
                sums[at] = counts[at] = 0.0
        first = stop
