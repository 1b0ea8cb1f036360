"""One pair alone, with the lanes working on pieces of its table.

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
    band_of,
    close_band,
    new_block,
    open_band,
    result,
    whole_strips,
)
from .dispatch import sweep
from .jit import helper, kernel, lean_helper
from .loading import COLUMN_FILLER, ROW_FILLER, put_lane, transpose
from .sweep import move_layout, room_for_moves, step_back
from .vector import FLOAT32_LANES, HEIGHT, LANES
from .vector_code import lanes_of


@helper
def _put_pair(
    rows: np.ndarray, columns: np.ndarray, settings: Settings
) -> tuple[Block, Extent, int]:
    """Return the loaded block, its extent and the last lane in use."""
    count, window, units = settings.n_channels, settings.window, settings.units
    n, m = len(rows) // count, len(columns) // count
    low, high = band_of(n, m, window)
    lanes = LANES if units is None else FLOAT32_LANES
    width = (m + lanes - 1) // lanes
    if high - low < width:
        width = m
    last = (m - 1) // width
    n_filler = whole_strips(n) - n
    n_rows = n_filler + n + last * HEIGHT
    block = new_block(n_rows, width, settings)
    if last:
        extent = Extent(n_rows, width, -n_rows, width, True)
    else:
        extent = Extent(n_rows, width, low - n_filler, high - n_filler, False)
    if window[0] >= 0:
        close_band(block, extent)
    zero = np.int64(0)
    for lane in range(lanes):
        delay, start = n_filler + lane * HEIGHT, lane * width
        put_lane(block.rows, n_rows, lane, rows, zero, n, delay, ROW_FILLER, settings)
        put_lane(block.columns, width, lane, columns, zero, m, -start, COLUMN_FILLER, settings)
        if window[0] >= 0:
            open_band(block, extent, lane, low - delay - start, high - delay - start)
    transpose(block.rows, n_rows * count)
    transpose(block.columns, width * count)
    return block, extent, last


@lean_helper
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
    count = settings.n_channels
    block, extent, last = _put_pair(rows, columns, settings)
    sweep(block, extent, settings, None)
    return result(block, last, len(columns) // count - last * extent.n_columns)


@kernel
def pair_path(
    rows: np.ndarray, columns: np.ndarray, settings: Settings, path: np.ndarray
) -> tuple[int, float]:
    """Write (column, row) steps to the end of `path`; return their start and the cost."""
    if not (_is_plain(rows) and _is_plain(columns)):
        return 0, math.nan
    count = settings.n_channels
    row, column = len(rows) // count - 1, len(columns) // count - 1
    block, extent, lane = _put_pair(rows, columns, settings)
    moves = room_for_moves(np.empty(0, np.uint8), block, extent)
    sweep(block, extent, settings, moves)
    cost = result(block, lane, column + 1 - lane * extent.n_columns)
    pitch, shift = move_layout(extent)
    n_filler, step = whole_strips(row + 1) - row - 1, len(path)
    while row >= 0 and column >= 0 and cost < math.inf:
        step -= 1
        path[step, 0], path[step, 1] = column, row
        lane -= column < lane * extent.n_columns
        delay, start = n_filler + lane * HEIGHT, lane * extent.n_columns
        row, column = step_back(
            moves, pitch, shift, lanes_of(block.edge), lane, row + delay, column - start
        )
        row, column = row - delay, column + start
    return step, cost
