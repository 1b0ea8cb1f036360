"""The lane layout: pairs of series, interleaved so that each lane of a vector holds one.

Each lane has its own DTW table, with one series down the rows and one along the
columns. A vector is the same cell of all tables, so no lane waits for another.
There are eight lanes in float64, and sixteen in float32::

                    columns, aligned left
                  y0  y1  y2  y3 -inf -inf    <- filler: no real cell depends on it
           inf     .   .   .   .   .   .      <- filler rows cost infinity, and
           inf  0  .   .   .   .   .   .         the last one opens the table with 0
    rows,   x0     #   #   #   #   .   .
    aligned x1     #   #   #   #   .   .      <- HEIGHT rows form a strip, which moves
    at the  x2     #   #   #   #   .   .         right with its cells in registers
    bottom  x3     #   #   #   R   .   .      <- the result is in the last row

Lengths therefore need no masks. A window is a second table, indexed by diagonal,
that adds infinity to each cell outside its own lane's band.

Buffers are flat. Channel ``c`` of step ``t`` is slot ``t * n_channels + c``, and a
slot has one item for each lane. Only rows that all lanes share have one item a slot.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from .jit import helper, lean_helper
from .vector import FLOAT32_LANES, HEIGHT, LANES
from .vector_code import lanes_of, store

# (values, starts, lengths): flat values, and each series' first step and length.
Packed = tuple[np.ndarray, np.ndarray, np.ndarray]
# (radius, fraction of the longer series), which are added. A negative radius is no window.
Window = tuple[float, float]


class Units(NamedTuple):
    """How values are brought near 1 for float32, in which an offset would eat their digits."""

    shifts: np.ndarray  # subtracted from each channel; repeated for eight steps
    scale: float  # then multiplied in
    cost_scale: float  # what that does to a cost


class Settings(NamedTuple):
    """The distance, as kernels take it."""

    n_channels: int
    p: float
    window: Window
    penalty: float
    margin: int  # filler columns on either side, which a sliding band needs
    units: Any  # None for float64, or the `Units` of float32
    sweep: int  # the address of the recurrence that was compiled for all this


class Block(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    edge: np.ndarray  # the row above the current strip; slot 0 is left of the table
    band: np.ndarray  # 0 or infinity for each diagonal, from the highest down
    penalty: np.ndarray  # one slot: the price of a step off the diagonal
    limits: np.ndarray  # one slot: the costs above which a table need not be finished
    units: Any  # as in `Settings`. Only the buffers hold scaled numbers


class Extent(NamedTuple):
    """The part of a block in use. Diagonals count column minus row."""

    n_rows: int
    n_columns: int
    low: int
    high: int
    is_chained: bool  # whether the lanes are consecutive pieces of one table


@lean_helper
def whole_strips(n_rows: int) -> int:
    return (n_rows + HEIGHT - 1) // HEIGHT * HEIGHT


@lean_helper
def longest(lengths: np.ndarray, first: int, stop: int) -> int:
    most = 0
    for index in range(first, min(stop, len(lengths))):
        most = max(most, lengths[index])
    return most


def _new_memory(n_slots: int, units: Any) -> np.ndarray:
    """Return room for some slots: float64 without `units`, and float32 with them."""
    raise NotImplementedError("only kernels can call this")


@overload(_new_memory)
def _new_memory_by_type(n_slots, units):  # type: ignore[no-untyped-def]
    dtype, lanes = (np.float64, LANES) if units == types.none else (np.float32, FLOAT32_LANES)
    return lambda n_slots, units: np.empty(n_slots * lanes, dtype)


@helper
def new_block(n_rows: int, n_columns: int, settings: Settings) -> Block:
    n_rows, n_channels, units = whole_strips(n_rows), settings.n_channels, settings.units
    n_columns += 2 * settings.margin
    rows_end = n_rows * n_channels + LANES  # loading writes eight slots at a time
    columns_end = rows_end + n_columns * n_channels + LANES
    edge_end = columns_end + n_columns + 1
    band_end = edge_end + n_rows + n_columns + 2 * HEIGHT
    memory = _new_memory(band_end + 3, units)
    lanes = lanes_of(memory)
    # A vector that straddles two cache lines loads at half speed.
    memory = memory[-(np.int64(memory.ctypes.data) // memory.itemsize) % lanes :]
    store(memory, band_end, settings.penalty * cost_scale(units))
    store(memory, band_end + 1, math.inf)
    return Block(
        memory[: rows_end * lanes],
        memory[rows_end * lanes : columns_end * lanes],
        memory[columns_end * lanes : edge_end * lanes],
        memory[edge_end * lanes : band_end * lanes],
        memory[band_end * lanes : (band_end + 1) * lanes],
        memory[(band_end + 1) * lanes :],
        units,
    )


@lean_helper
def cost_scale(units: Any) -> float:
    """Return the factor from a true cost to the one in a block."""
    if units is None:
        return 1.0
    return units.cost_scale


@lean_helper
def fill(buffer: np.ndarray, n_slots: int, filler: float) -> None:
    for slot in range(n_slots):
        store(buffer, slot, filler)


@lean_helper
def member(lengths: np.ndarray, first: int, lane: int) -> int:
    """Return the series in a lane. Spare lanes repeat the last one."""
    return min(first + lane, len(lengths) - 1)


@lean_helper
def put_costs(slot: np.ndarray, costs: np.ndarray, first: int, units: Any) -> None:
    """Load a cost for each pair."""
    for lane in range(lanes_of(slot)):
        slot[lane] = costs[member(costs, first, lane)] * cost_scale(units)


@lean_helper
def radius_of(longer: int, window: Window) -> int:
    # The factor keeps 0.07 * 100, which is 7.000000000000001, at 7.
    return math.ceil(window[0] + window[1] * longer * (1 - 1e-12))


@lean_helper
def band_of(n: int, m: int, window: Window) -> tuple[int, int]:
    """Return the lowest and highest diagonal that an n by m table may use."""
    if window[0] < 0:
        return 1 - n, m - 1
    radius = radius_of(max(n, m), window)
    return max(min(m - n, 0) - radius, 1 - n), min(max(m - n, 0) + radius, m - 1)


@lean_helper
def open_band(block: Block, extent: Extent, lane: int, low: int, high: int) -> None:
    lanes = lanes_of(block.band)
    for diagonal in range(max(low, extent.low), min(high, extent.high) + 1):
        block.band[np.uint64((extent.high + HEIGHT - diagonal) * lanes + lane)] = 0.0


@lean_helper
def close_band(block: Block, extent: Extent) -> None:
    fill(block.band, extent.high - extent.low + 2 * HEIGHT, math.inf)


@lean_helper
def put_band(
    block: Block,
    n_rows: int,
    n_columns: int,
    row_lengths: np.ndarray,
    column_lengths: np.ndarray,
    first: int,
    window: Window,
) -> Extent:
    """Set the band of each lane's pair. One row length stands for all lanes."""
    if window[0] < 0:
        return Extent(n_rows, n_columns, -n_rows, n_columns, False)
    lowest, highest = n_columns, -n_rows
    for lane in range(lanes_of(block.edge)):
        n = row_lengths[member(row_lengths, first, lane)]
        low, high = band_of(n, column_lengths[member(column_lengths, first, lane)], window)
        lowest, highest = min(lowest, low + n - n_rows), max(highest, high + n - n_rows)
    extent = Extent(n_rows, n_columns, lowest, highest, False)
    close_band(block, extent)
    for lane in range(lanes_of(block.edge)):
        n = row_lengths[member(row_lengths, first, lane)]
        low, high = band_of(n, column_lengths[member(column_lengths, first, lane)], window)
        open_band(block, extent, lane, low + n - n_rows, high + n - n_rows)
    return extent


@lean_helper
def result(block: Block, lane: int, column_length: int) -> float:
    cost = block.edge[np.uint64(column_length * lanes_of(block.edge) + lane)]
    return cost * (1 / cost_scale(block.units))
