"""The DTW recurrence, written once.

It is compiled for each `Recurrence` and `Mode`, with all else folded in or left out. Kernels
call it by its address, so that they are themselves compiled once, whatever the distance.
"""

import math
import sys
from collections.abc import Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from .block import Block, Extent, Settings, fill
from .jit import helper, lean_helper
from .power import TIE, norms_to_power
from .vector import (
    HEIGHT,
    LANE_BIT,
    STRIP,
    VECTOR,
    Buffer,
    Index,
    Vector,
    is_on,
    load,
    store,
    vector_code,
)

Strip = list[Vector]
# A vector cell's moves are two bytes with a bit for each lane: "from the left" and
# "from above", which overrides it. With neither, the move was diagonal.
_MOVE_BYTES = 2 * HEIGHT


class Recurrence(NamedTuple):
    """What a sweep is compiled for. Each field is None, a `constant`, or `ON`."""

    channels: Any  # None to count them at run time
    p: Any  # None for a power that is known only at run time
    has_window: Any
    has_penalty: Any
    skips_gaps: Any  # whether NaN in a column series matches anything for free


class Mode(NamedTuple):
    """What a kernel needs of a sweep besides the costs. Each field is None or `ON`."""

    prunes: Any = None  # skip cells that are above ``block.limits``
    records_moves: Any = None  # in float64 only
    is_chained: Any = None  # the lanes are consecutive pieces of one table


def _point_costs(
    block: Any, top: Index, column: Index, settings: Any, kind: Recurrence
) -> Iterator[Vector]:
    """Emit ``||x - y|| ** p`` for each cell in one column of a strip."""
    channels, p = kind.channels or settings.n_channels, kind.p or settings.p

    def difference(row: int, channel: Index | int) -> Vector:
        x = block.rows[(top + row) * channels + channel]
        y = block.columns[column * channels + channel]
        if kind.skips_gaps:  # filler rows must stay infinite, even against a gap
            y = x.at_most(sys.float_info.max).where(y.is_nan(), y)
        return y - x

    return norms_to_power([partial(difference, row) for row in range(HEIGHT)], channels, p)


@vector_code(STRIP)
def _advance(
    block: Any,
    top: Index,
    column: Index,
    settings: Any,
    kind: Any,
    mode: Any,
    band_slot: Index,
    moves: Buffer,
    move_slot: Index,
    lefts: Strip,
    diagonal: Vector,
    up: Vector,
) -> Strip:
    """Compute one column of a strip. Going row by row keeps few registers in use."""
    penalty = block.penalty[top * 0] if kind.has_penalty else None
    cells, choices = [], []
    costs = _point_costs(block, top, column, settings, kind)
    tie = TIE if kind.p == 1 else 1.0
    for row, (cost, left) in enumerate(zip(costs, lefts, strict=True)):
        if kind.has_window:
            cost += block.band[band_slot + row]
        from_left, from_up = (left + penalty, up + penalty) if penalty else (left, up)
        sideways = from_left.cheaper(diagonal)
        if mode.records_moves:
            choices += [(from_left * tie).below(diagonal), (from_up * tie).below(sideways)]
        if penalty:  # the same sum, in an order that waits least for the cell above
            up = (up.cheaper(left) + cost.plus(penalty)).cheaper(cost.plus(diagonal))
        else:
            up = cost + up.at_most(sideways)
        diagonal = left
        cells.append(up)
    if mode.records_moves:
        for offset, choice in enumerate(choices):
            moves[move_slot * _MOVE_BYTES + offset] = choice
    return cells


@vector_code(STRIP)
def _left_border(rows: Buffer, top: Index, channels: Any) -> Strip:
    points = [rows[(top + row) * channels] for row in range(HEIGHT)]
    return [point.like(math.inf).where(point < math.inf, 0.0) for point in points]


@vector_code(STRIP)
def _hand_over(border: Strip, right: Strip) -> Strip:
    """Start each lane but the first from where the lane before it ended."""
    n_lanes = border[0].n_lanes
    order = [0, *range(n_lanes, 2 * n_lanes - 1)]
    return [a.shuffle(b, order) for a, b in zip(border, right, strict=True)]


@vector_code(STRIP)
def _repeat(vector: Vector) -> Strip:
    return [vector] * HEIGHT


@vector_code(VECTOR)
def _bottom(cells: Strip) -> Vector:
    return cells[-1]


@vector_code(types.boolean)
def _is_dead(cells: Strip | Vector, limits: Vector) -> ir.Value:
    least = cells if isinstance(cells, Vector) else reduce(Vector.at_most, cells)
    flags = least.builder.bitcast(limits < least, ir.IntType(least.n_lanes))
    return least.builder.icmp_unsigned("==", flags, flags.type(2**least.n_lanes - 1))


@lean_helper
def _live_slots(edge: np.ndarray, first: int, last: int, limits: np.ndarray) -> tuple[int, int]:
    """Narrow a range of slots to its first and last live one."""
    while first <= last and _is_dead(load(edge, first), load(limits, 0)):
        first += 1
    while first < last and _is_dead(load(edge, last), load(limits, 0)):
        last -= 1
    return first, last


@lean_helper
def move_layout(extent: Extent) -> tuple[int, int]:
    """Return (pitch, shift): a strip's column has slot ``strip * pitch + column + shift``."""
    band_width = extent.high - extent.low
    if band_width + HEIGHT < extent.n_columns:
        return band_width, -extent.low
    return extent.n_columns, 0


@helper
def room_for_moves(moves: np.ndarray, extent: Extent) -> np.ndarray:
    pitch, shift = move_layout(extent)
    size = ((extent.n_rows // HEIGHT - 1) * pitch + extent.n_columns + shift) * _MOVE_BYTES
    return moves if size <= len(moves) else np.empty(size, np.uint8)


@lean_helper
def fill_tables(
    block: Block,
    extent: Extent,
    settings: Settings,
    kind: Recurrence,
    mode: Mode,
    moves: np.ndarray,
) -> bool:
    """Fill the tables of a block, leaving their last rows in ``block.edge``.

    If the mode prunes, a cell is dead if it is above its limit in every lane. Costs only rise
    along a path, so each strip skips the dead columns at both ends, and the sweep returns
    False once a whole row is dead. A result within its limit is still exact,
    and any other is above its limit.
    """
    edge, limits = block.edge, block.limits
    fill(edge, extent.n_columns + 1, math.inf)
    store(edge, 0, 0.0)
    pitch, shift = move_layout(extent)
    cells = _repeat(load(edge, 1))
    first_live = last_live = 0  # slots of the edge
    for strip in range(extent.n_rows // HEIGHT):
        top = strip * HEIGHT
        first = max(top + extent.low, first_live - 1, 0)
        stop = min(top + HEIGHT + extent.high, extent.n_columns)
        border = _left_border(block.rows, top, settings.n_channels)
        cells = _hand_over(border, cells) if is_on(mode.is_chained) else border
        diagonal = load(edge, first)
        store(edge, first, _bottom(cells))
        for column in range(first, stop):
            up = load(edge, column + 1)
            band_slot = extent.high + HEIGHT + top - column
            move_slot = strip * pitch + column + shift
            cells = _advance(
                block,
                top,
                column,
                settings,
                kind,
                mode,
                band_slot,
                moves,
                move_slot,
                cells,
                diagonal,
                up,
            )
            diagonal = up
            store(edge, column + 1, _bottom(cells))
            if is_on(mode.prunes) and column >= last_live and _is_dead(cells, load(limits, 0)):
                stop = column + 1
                break
        if is_on(mode.prunes):
            first_live, last_live = _live_slots(edge, first, stop, limits)
            if first_live > last_live:
                return False
    return True


@lean_helper
def step_back(
    moves: np.ndarray, pitch: int, shift: int, lane: int, row: int, column: int
) -> tuple[Any, Any]:
    """Return the cell that a cell's best path came from, without branching."""
    strip, within = divmod(np.uint64(row), np.uint64(HEIGHT))
    at = (np.int64(strip) * pitch + column + shift) * _MOVE_BYTES + 2 * np.int64(within)
    left = np.int64(moves[np.uint64(at)]) >> LANE_BIT[lane] & 1
    up = np.int64(moves[np.uint64(at + 1)]) >> LANE_BIT[lane] & 1
    return row - (up | 1 - left), column - 1 + up
