"""One pair alone, with the lanes working on eight pieces of its table.

The columns are cut into pieces, one a lane. Each lane runs one strip behind the lane
before it, whose right-hand edge it needs::

            lane 0   lane 1   lane 2
           |   0    |   1    |   2    |      the numbers are the strips of
           |   1    |   2    |   3    |      the sweep that compute each part
           |   2    |   3    |   4    |

A band narrower than a piece is cheaper in a single lane.
"""

import math

import numpy as np

from .block import (
    Block,
    Extent,
    Settings,
    Window,
    band_of,
    close_band,
    fill,
    new_block,
    open_band,
    put_each,
    put_lane,
    result,
    whole_strips,
)
from .jit import helper, kernel
from .sweep import move_layout, room_for_moves, step_back, sweep
from .vector import HEIGHT, LANES, value_of


@helper
def _put_pair(
    rows: np.ndarray, columns: np.ndarray, count: int, window: Window
) -> tuple[Block, Extent, int]:
    """Return the loaded block, its extent and the last lane in use."""
    n, m = len(rows) // count, len(columns) // count
    low, high = band_of(n, m, window)
    width = (m + LANES - 1) // LANES
    if high - low < width:
        width = m
    last = (m - 1) // width
    n_filler = whole_strips(n) - n
    n_rows = n_filler + n + last * HEIGHT
    block = new_block(n_rows, width, count)
    if last:
        extent = Extent(n_rows, width, -n_rows, width)
    else:
        extent = Extent(n_rows, width, low - n_filler, high - n_filler)
    fill(block.rows, n_rows * count, math.inf)
    fill(block.columns, width * count, 0.0)
    if window is not None:
        close_band(block, extent)
    zero = np.int64(0)
    for lane in range(last + 1):
        delay, start = n_filler + lane * HEIGHT, lane * width
        put_lane(block.rows, lane, delay * count, rows, zero, n * count)
        size = min(width, m - start) * count
        put_lane(block.columns, lane, zero, columns, start * count, size)
        if window is not None:
            open_band(block, extent, lane, low - delay - start, high - delay - start)
    return block, extent, last


@helper
def _is_plain(values: np.ndarray) -> bool:
    plain = len(values) > 0
    for item in range(len(values)):
        plain &= abs(values[item]) < math.inf
    return plain


@kernel
def pair_cost(rows: np.ndarray, columns: np.ndarray, settings: Settings) -> float:
    """Return the cost of two flat series, or NaN if either is empty or not finite."""
    if not (_is_plain(rows) and _is_plain(columns)):
        return math.nan
    count = value_of(settings.channels)
    block, extent, last = _put_pair(rows, columns, count, settings.window)
    put_each(block.penalty, settings.penalty, np.int64(0))
    sweep(block, extent, settings, chained=True)
    return result(block, last, len(columns) // count - last * extent.n_columns)


@kernel
def pair_path(
    rows: np.ndarray, columns: np.ndarray, settings: Settings, path: np.ndarray
) -> tuple[int, float]:
    """Write (column, row) steps to the end of `path`; return their start and the cost."""
    if not (_is_plain(rows) and _is_plain(columns)):
        return 0, math.nan
    count = value_of(settings.channels)
    row, column = len(rows) // count - 1, len(columns) // count - 1
    block, extent, lane = _put_pair(rows, columns, count, settings.window)
    put_each(block.penalty, settings.penalty, np.int64(0))
    moves = room_for_moves(np.empty(0, np.uint8), extent)
    sweep(block, extent, settings, moves=moves, chained=True)
    cost = result(block, lane, column + 1 - lane * extent.n_columns)
    pitch, shift = move_layout(extent)
    n_filler, step = whole_strips(row + 1) - row - 1, len(path)
    while row >= 0 and column >= 0 and cost < math.inf:
        step -= 1
        path[step, 0], path[step, 1] = column, row
        lane -= column < lane * extent.n_columns
        delay, start = n_filler + lane * HEIGHT, lane * extent.n_columns
        row, column = step_back(moves, pitch, shift, lane, row + delay, column - start)
        row, column = row - delay, column + start
    return step, cost
