"""The lane layout: eight pairs of series, interleaved so that each lane holds one.

Each lane has its own DTW table, with one series down the rows and one along the
columns. A vector is the same cell of all eight tables, so no lane waits for another::

                    columns, aligned left
                  y0  y1  y2  y3   0   0      <- filler: no real cell depends on it
           inf     .   .   .   .   .   .      <- filler rows cost infinity, and
           inf  0  .   .   .   .   .   .         the last one opens the table with 0
    rows,   x0     #   #   #   #   .   .
    aligned x1     #   #   #   #   .   .      <- HEIGHT rows form a strip, which moves
    at the  x2     #   #   #   #   .   .         right with its cells in registers
    bottom  x3     #   #   #   R   .   .      <- the result is in the last row

Lengths therefore need no masks. A window is a second table, indexed by diagonal,
that adds infinity to each cell outside its own lane's band.

Buffers are flat. Channel ``c`` of step ``t`` is slot ``t * n_channels + c``, and a
slot has one item for each lane.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .jit import helper
from .vector import HEIGHT, LANES, store

# (values, starts, lengths): flat values, and each series' first step and length.
Packed = tuple[np.ndarray, np.ndarray, np.ndarray]
# None, or (radius, fraction of the longer series); the two are added.
Window = Any


class Settings(NamedTuple):
    """The distance, in types that specialise a kernel. What is None is compiled out."""

    channels: Any  # a `constant`, or an int
    p: Any  # a `constant`, or a float
    window: Window
    penalty: Any  # None, or an array with a price for each pair or one for all
    skips_gaps: Any  # None, or True if NaN in a column series matches anything for free


class Block(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    edge: np.ndarray  # the row above the current strip; slot 0 is left of the table
    band: np.ndarray  # 0 or infinity for each diagonal, from the highest down
    penalty: np.ndarray  # one slot: the price of a step off the diagonal
    limits: np.ndarray  # one slot: the costs above which a table need not be finished


class Extent(NamedTuple):
    """The part of a block in use. Diagonals count column minus row."""

    n_rows: int
    n_columns: int
    low: int
    high: int


@helper
def whole_strips(n_rows: int) -> int:
    return (n_rows + HEIGHT - 1) // HEIGHT * HEIGHT


@helper
def longest(lengths: np.ndarray, first: int, stop: int) -> int:
    most = 0
    for index in range(first, min(stop, len(lengths))):
        most = max(most, lengths[index])
    return most


@helper
def new_block(n_rows: int, n_columns: int, n_channels: int) -> Block:
    n_rows = whole_strips(n_rows)
    rows_end = n_rows * n_channels * LANES
    columns_end = rows_end + n_columns * n_channels * LANES
    edge_end = columns_end + (n_columns + 1) * LANES
    band_end = edge_end + (n_rows + n_columns + 2 * HEIGHT) * LANES
    memory = np.empty(band_end + 3 * LANES)
    # A vector that straddles two cache lines loads at half speed.
    memory = memory[-(np.int64(memory.ctypes.data) // 8) % LANES :]
    return Block(
        memory[:rows_end],
        memory[rows_end:columns_end],
        memory[columns_end:edge_end],
        memory[edge_end:band_end],
        memory[band_end : band_end + LANES],
        memory[band_end + LANES :],
    )


@helper
def fill(buffer: np.ndarray, n_slots: int, filler: float) -> None:
    for slot in range(n_slots):
        store(buffer, slot, filler)


@helper
def put_lane(
    buffer: np.ndarray, lane: int, slot: int, values: np.ndarray, first: int, count: int
) -> None:
    # Unsigned indices spare Numba's test for negative ones.
    for item in range(count):
        buffer[np.uint64((slot + item) * LANES + lane)] = values[np.uint64(first + item)]


@helper
def member(lengths: np.ndarray, first: int, lane: int) -> int:
    """Return the series in a lane. Spare lanes repeat the last one."""
    return min(first + lane, len(lengths) - 1)


@helper
def put_columns(block: Block, series: Packed, first: int, n_channels: int) -> int:
    """Load eight series as columns, and return the number of columns."""
    values, starts, lengths = series
    n_columns = longest(lengths, first, first + LANES)
    fill(block.columns, n_columns * n_channels, 0.0)
    for lane in range(LANES):
        index = member(lengths, first, lane)
        start, count = starts[index] * n_channels, lengths[index] * n_channels
        put_lane(block.columns, lane, np.int64(0), values, start, count)
    return n_columns


@helper
def put_rows(block: Block, series: Packed, first: int, n_channels: int) -> int:
    """Load eight series as rows, and return the number of rows."""
    values, starts, lengths = series
    n_rows = whole_strips(longest(lengths, first, first + LANES))
    fill(block.rows, n_rows * n_channels, math.inf)
    for lane in range(LANES):
        index = member(lengths, first, lane)
        start, count = starts[index] * n_channels, lengths[index] * n_channels
        put_lane(block.rows, lane, n_rows * n_channels - count, values, start, count)
    return n_rows


@helper
def put_shared_rows(
    block: Block, values: np.ndarray, start: int, length: int, n_channels: int
) -> int:
    """Load one series as the rows of every lane, and return the number of rows."""
    n_rows = whole_strips(length)
    n_filler = (n_rows - length) * n_channels
    fill(block.rows, n_filler, math.inf)
    for item in range(length * n_channels):
        store(block.rows, n_filler + item, values[np.uint64(start * n_channels + item)])
    return n_rows


@helper
def put_each(slot: np.ndarray, numbers: Any, first: int) -> None:
    """Load each pair's number, unless `numbers` is None. A single one stands for all."""
    if numbers is not None:
        for lane in range(LANES):
            slot[lane] = numbers[member(numbers, first, lane)]


@helper
def radius_of(longer: int, window: Window) -> int:
    # The factor keeps 0.07 * 100, which is 7.000000000000001, at 7.
    return math.ceil(window[0] + window[1] * longer * (1 - 1e-12))


@helper
def band_of(n: int, m: int, window: Window) -> tuple[int, int]:
    """Return the lowest and highest diagonal that an n by m table may use."""
    if window is None:
        return 1 - n, m - 1
    radius = radius_of(max(n, m), window)
    return max(min(m - n, 0) - radius, 1 - n), min(max(m - n, 0) + radius, m - 1)


@helper
def open_band(block: Block, extent: Extent, lane: int, low: int, high: int) -> None:
    for diagonal in range(max(low, extent.low), min(high, extent.high) + 1):
        block.band[np.uint64((extent.high + HEIGHT - diagonal) * LANES + lane)] = 0.0


@helper
def close_band(block: Block, extent: Extent) -> None:
    fill(block.band, extent.high - extent.low + 2 * HEIGHT, math.inf)


@helper
def _put_band(
    block: Block,
    n_rows: int,
    n_columns: int,
    row_lengths: np.ndarray,
    column_lengths: np.ndarray,
    first: int,
    window: Window,
) -> Extent:
    """Set the band of each lane's pair. One row length stands for all lanes."""
    if window is None:
        return Extent(n_rows, n_columns, -n_rows, n_columns)
    lowest, highest = n_columns, -n_rows
    for lane in range(LANES):
        n = row_lengths[member(row_lengths, first, lane)]
        low, high = band_of(n, column_lengths[member(column_lengths, first, lane)], window)
        lowest, highest = min(lowest, low + n - n_rows), max(highest, high + n - n_rows)
    extent = Extent(n_rows, n_columns, lowest, highest)
    close_band(block, extent)
    for lane in range(LANES):
        n = row_lengths[member(row_lengths, first, lane)]
        low, high = band_of(n, column_lengths[member(column_lengths, first, lane)], window)
        open_band(block, extent, lane, low + n - n_rows, high + n - n_rows)
    return extent


@helper
def put_settings(
    block: Block,
    n_rows: int,
    n_columns: int,
    row_lengths: np.ndarray,
    column_lengths: np.ndarray,
    first: int,
    settings: Settings,
) -> Extent:
    """Load the penalty and the band of each lane's pair."""
    put_each(block.penalty, settings.penalty, first)
    return _put_band(block, n_rows, n_columns, row_lengths, column_lengths, first, settings.window)


@helper
def result(block: Block, lane: int, column_length: int) -> float:
    return block.edge[np.uint64(column_length * LANES + lane)]
