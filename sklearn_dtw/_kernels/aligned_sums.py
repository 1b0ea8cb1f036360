"""Sums over warping paths, from which both mean algorithms take their steps."""

import numpy as np

from .block import Packed, Settings, member, put_band
from .costs import block_for, take_results
from .jit import kernel, lean_helper
from .loading import put_columns, put_rows
from .paths import align, new_trail
from .sweep import room_for_moves
from .vector_code import lanes_of


@lean_helper
def _add_residuals(
    path: np.ndarray,
    to_step: int,
    centers: np.ndarray,
    x: np.ndarray,
    count: int,
    weight: float,
    sums: np.ndarray,
) -> None:
    """`path` runs backwards through a flat series `x`. Its rows plus `to_step` are steps."""
    cell = np.uint64(0)
    while path[cell, 1] >= 0:
        target, source, channel = (path[cell, 0] + to_step) * count, path[cell, 1] * count, 0
        while True:  # as a range, this would be vectorised, which is slow for few channels
            value, item = x[np.uint64(source + channel)], np.uint64(target + channel)
            if value == value:
                sums[item + item] += weight * (value - centers[item])
                sums[item + item + np.uint64(1)] += weight
            if (channel := channel + 1) == count:
                break
        cell += np.uint64(1)


@lean_helper
def _price_steps(
    path: np.ndarray, top: int, center: np.ndarray, x: np.ndarray, count: int, prices: np.ndarray
) -> None:
    """Add what removing each centre step saves at least, and what repeating it costs at most.

    Those are the first two columns of `prices`, and the other two are scratch. Nothing
    branches on the path, whose turns a processor cannot predict.
    """
    last, cell, next_row, next_column = len(center) - count, np.uint64(0), -1, -1
    total = least = to_before = to_after = 0.0
    while path[cell, 1] >= 0:
        row, column = path[cell, 0], path[cell, 1]
        own, before, after, channel = 0.0, 0.0, 0.0, 0
        item, cell = (row - top) * count, cell + np.uint64(1)
        while True:
            value = x[np.uint64(column * count + channel)]
            own += (value - center[np.uint64(item + channel)]) ** 2
            before += (value - center[np.uint64(max(item - count, 0) + channel)]) ** 2
            after += (value - center[np.uint64(min(item + count, last) + channel)]) ** 2
            if (channel := channel + 1) == count:
                break
        # Points that are matched to this step alone would have to go to one beside it.
        is_alone = np.float64((path[cell, 1] != column) & (next_column != column))
        goes_on = np.float64(row == next_row)
        total, least = goes_on * total + own, min(goes_on * least + (1 - goes_on) * own, own)
        to_before = goes_on * to_before + is_alone * before
        to_after = goes_on * to_after + is_alone * after
        step, next_row, next_column = np.uint64(row - top), row, column
        prices[step, 2], prices[step, 3] = total - min(to_before, to_after), least
    for row in range(len(prices)):
        prices[row, 0] += prices[row, 2]
        prices[row, 1] += prices[row, 3]


@kernel
def sum_residuals(
    centers: Packed,
    movable: np.ndarray,
    series: Packed,
    observed: np.ndarray,
    weights: np.ndarray,
    settings: Settings,
    guesses: np.ndarray,
    rates: np.ndarray,
    is_priced: np.ndarray,
    sums: np.ndarray,
    prices: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Align each series to the centre at its position, and add up the residuals at its values.

    `sums` has a residual and a weight for each value in the centres' buffer, of which `movable`
    is a writable view. `observed` is the series' buffer with NaN for values that must not count.
    A series whose cost is within its guess aligns faster.

    Without `rates`, the series of one centre must stand together. With them, a series that has
    a rate ends a minibatch: its centre takes a subgradient step, and its sums start again from
    zero. A series that `is_priced` then also adds to the `prices` of `_price_steps`.
    """
    (values, starts, lengths), (_, firsts, sizes) = series, centers
    count, block = settings.n_channels, block_for(centers, series, settings)
    lanes, trail, moves = lanes_of(block.edge), new_trail(block, count), np.empty(0, np.uint8)
    n_rows = np.int64(0)
    for first in range(0, len(lengths), lanes):
        last = member(lengths, first, lanes - 1)
        if first == 0 or len(rates) or firsts[first - lanes] != firsts[last]:
            n_rows = put_rows(block, centers, first, settings)
        n_columns = put_columns(block, series, first, settings)
        extent = put_band(block, n_rows, n_columns, sizes, lengths, first, settings.window)
        moves = room_for_moves(moves, block, extent)
        align(block, extent, lengths, first, settings, guesses, moves, trail)
        take_results(block, lengths, first, costs)
        for index in range(first, last + 1):
            path, top, start = trail[:, index - first], n_rows - sizes[index], starts[index] * count
            low, high = firsts[index], firsts[index] + sizes[index]
            if len(rates) and is_priced[index]:
                center = movable[low * count : high * count]
                _price_steps(path, top, center, values[start:], count, prices[low:high])
            x, weight = observed[start:], weights[index]
            if count == 1:  # the same call, from which the compiler drops the channel loop
                _add_residuals(path, low - top, movable, x, np.int64(1), weight, sums)
            else:
                _add_residuals(path, low - top, movable, x, count, weight, sums)
            if len(rates) and rates[index]:
                cap = 1 / rates[index]
                for item in range(np.uint64(low * count), np.uint64(high * count)):
                    # Capped so that no value moves past the mean of those aligned to it.
                    own, other = item + item, item + item + np.uint64(1)
                    movable[item] += sums[own] / max(sums[other], cap)
                    sums[own] = sums[other] = 0.0
