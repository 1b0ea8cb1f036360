"""Sums over warping paths, from which both mean algorithms take their steps."""

import math

import numpy as np

from .block import Packed, Settings, longest, new_block, put_band, put_columns, put_shared_rows
from .costs import take_results
from .jit import kernel, lean_helper
from .paths import align, new_trail
from .sweep import room_for_moves
from .vector import LANES


@lean_helper
def _add_residuals(
    path: np.ndarray,
    top: int,
    center: np.ndarray,
    x: np.ndarray,
    count: int,
    weight: float,
    sums: np.ndarray,
    counts: np.ndarray,
) -> None:
    """`path` runs backwards through a flat series `x`, and `top` is the centre's first row."""
    cell = np.uint64(0)
    while path[cell, 1] >= 0:
        target, source, channel = (path[cell, 0] - top) * count, path[cell, 1] * count, 0
        while True:  # as a range, this would be vectorised, which is slow for few channels
            value, item = x[np.uint64(source + channel)], np.uint64(target + channel)
            if value == value:
                sums[item] += weight * (value - center[item])
                counts[item] += weight
            if (channel := channel + 1) == count:
                break
        cell += np.uint64(1)


@lean_helper
def _price_steps(
    path: np.ndarray, top: int, center: np.ndarray, x: np.ndarray, count: int, prices: np.ndarray
) -> None:
    """Add what removing each centre step saves at least, and what repeating it costs at most."""
    last, cell = len(center) // count - 1, 0
    while path[cell, 1] >= 0:
        row, total, least, to_before, to_after = path[cell, 0], 0.0, math.inf, 0.0, 0.0
        step = row - top
        while path[cell, 0] == row and path[cell, 1] >= 0:
            column, own, before, after = path[cell, 1], 0.0, 0.0, 0.0
            for channel in range(count):
                value = x[column * count + channel]
                own += (value - center[step * count + channel]) ** 2
                before += (value - center[max(step - 1, 0) * count + channel]) ** 2
                after += (value - center[min(step + 1, last) * count + channel]) ** 2
            # Points that are matched to this step alone would have to go to one beside it.
            is_alone = (path[cell + 1, 1] != column) & (cell == 0 or path[cell - 1, 1] != column)
            to_before, to_after = to_before + is_alone * before, to_after + is_alone * after
            total, least, cell = total + own, min(least, own), cell + 1
        prices[0, step] += total - min(to_before, to_after)
        prices[1, step] += least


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
    n_priced: int,
    prices: np.ndarray,
) -> None:
    """Align the series to a flat centre and add up the residuals at each of its values.

    `observed` is the series' buffer with NaN for values that must not count. Where
    there are `rates`, the centre takes a subgradient step after every `minibatch` series,
    and the sums start again from zero. A series whose cost is within its guess aligns faster.
    The last `n_priced` series also add to the `prices` of `_price_steps`.
    """
    values, starts, lengths = series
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
            path, top, start = trail[:, index - first], n_rows - length, starts[index] * count
            if index >= n_series - n_priced:
                _price_steps(path, top, center, values[start:], count, prices)
            x, weight = observed[start:], weights[index]
            if count == 1:  # the same call, from which the compiler drops the channel loop
                _add_residuals(path, top, center, x, 1, weight, sums, counts)
            else:
                _add_residuals(path, top, center, x, count, weight, sums, counts)
        if len(rates) and (stop % minibatch == 0 or stop == n_series):
            rate = rates[first // minibatch]
            for at in range(len(center)):
                # Capped so that no value moves past the mean of those aligned to it.
                center[at] += sums[at] / max(counts[at], 1 / rate)
                sums[at] = counts[at] = 0.0
        first = stop
