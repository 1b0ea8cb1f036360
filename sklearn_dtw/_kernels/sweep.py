"""The DTW recurrence, written once.

It is compiled for each `Recurrence`, with all else folded in or left out. Kernels
call it by its address, so that they are themselves compiled once, whatever the distance.
"""

import math
import sys
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from .block import Block, Extent, Settings, fill
from .buffer import Buffer
from .jit import helper, lean_helper
from .power import TIE, norms_to_power
from .vector import HEIGHT, LANE_BIT, LANES, Index, Vector
from .vector_code import STRIP, VECTOR, lanes_of, load, store, vector_code

Strip = list[Vector]
# A vector cell's moves are two words with a bit for each lane: "from the left" and
# "from above", which overrides it. With neither, the move was diagonal.
_MOVE_WORDS = 2 * HEIGHT


class Recurrence(NamedTuple):
    """What a sweep is compiled for. Each field is None, a `constant`, or `ON`."""

    channels: Any  # None to count them at run time
    p: Any  # None for a power that is known only at run time
    has_window: Any
    has_penalty: Any
    skips_gaps: Any  # whether NaN in a column series matches anything for free
    shares_rows: Any  # whether the rows come from `put_shared_rows`
    records_moves: Any
    band_width: Any  # the diagonals of a band that slides, or None for strips


def _row_value(rows: Buffer, item: Index, kind: Recurrence) -> Vector:
    return rows.repeated(item) if kind.shares_rows else rows[item]


def line_of_cells(
    block: Any,
    places: list[tuple[Index, Index, Any]],
    settings: Any,
    kind: Recurrence,
    lefts: Strip,
    diagonal: Vector,
    up: Vector,
) -> tuple[Strip, list[ir.Value]]:
    """Emit cells that each lie below the last, and their moves.

    A place is a row, a column and a slot of the band. Going cell by cell keeps few registers
    in use.
    """
    channels, p = kind.channels or settings.n_channels, kind.p or settings.p

    def difference(row: Index, column: Index, channel: Index | int) -> Vector:
        x = _row_value(block.rows, row * channels + channel, kind)
        y = block.columns[column * channels + channel]
        if kind.skips_gaps:  # filler rows must stay infinite, even against a gap
            y = x.at_most(sys.float_info.max).where(y.is_nan(), y)
        return y - x

    costs = norms_to_power([partial(difference, *place[:2]) for place in places], channels, p)
    penalty = block.penalty[0] if kind.has_penalty else None
    cells, choices = [], []
    tie = TIE if kind.p == 1 else 1.0
    for (_, _, band_slot), cost, left in zip(places, costs, lefts, strict=True):
        if kind.has_window:
            cost += block.band[band_slot]
        from_left, from_up = (left + penalty, up + penalty) if penalty else (left, up)
        sideways = from_left.cheaper(diagonal)
        if kind.records_moves:
            choices += [(from_left * tie).below(diagonal), (from_up * tie).below(sideways)]
        if penalty:  # the same sum, in an order that waits least for the cell above
            up = (up.cheaper(left) + cost.plus(penalty)).cheaper(cost.plus(diagonal))
        elif kind.band_width:  # so few cells wait for each other, and a plain sum is the quicker
            up = cost.plus_unfused(up.at_most(sideways))
        else:
            up = cost + up.at_most(sideways)
        diagonal = left
        cells.append(up)
    return cells, choices


@vector_code(STRIP)
def _advance(
    block: Any,
    top: Index,
    column: Index,
    settings: Any,
    kind: Any,
    band_slot: Index,
    moves: Buffer,
    move_slot: Index,
    lefts: Strip,
    diagonal: Vector,
    up: Vector,
) -> Strip:
    """Compute one column of a strip."""
    places = [(top + row, column, band_slot + row) for row in range(HEIGHT)]
    cells, choices = line_of_cells(block, places, settings, kind, lefts, diagonal, up)
    for offset, choice in enumerate(choices):
        moves.write((move_slot * _MOVE_WORDS + offset) * (up.n_lanes // 8), choice)
    return cells


@vector_code(STRIP)
def _left_border(rows: Buffer, top: Index, channels: Any, kind: Any) -> Strip:
    points = [_row_value(rows, (top + row) * channels, kind) for row in range(HEIGHT)]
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
    return least.all(limits < least)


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
def room_for_moves(moves: np.ndarray, block: Block, extent: Extent) -> np.ndarray:
    pitch, shift = move_layout(extent)
    n_slots = (extent.n_rows // HEIGHT - 1) * pitch + extent.n_columns + shift
    size = n_slots * _MOVE_WORDS * lanes_of(block.edge) // 8
    return moves if size <= len(moves) else np.empty(size, np.uint8)


def strip_sweep(kind: Recurrence) -> Callable[..., bool]:
    def fill_tables(block: Block, extent: Extent, settings: Settings, moves: np.ndarray) -> bool:
        """Fill the tables of a block, leaving their last rows in ``block.edge``.

        A cell is dead if it is above its limit in every lane. Costs only rise along a path,
        so each strip skips the dead columns at both ends, and the sweep returns False once
        a whole row is dead. A result within its limit is still exact, and any other is
        above its limit.
        """
        edge, limits = block.edge, block.limits
        fill(edge, extent.n_columns + 1, math.inf)
        store(edge, 0, 0.0)
        pitch, shift = move_layout(extent)
        cells = _repeat(load(edge, 1))
        prunes = _is_dead(cells, load(limits, 0))  # no cell dies if any limit is infinite
        first_live, last_live = 0, (not prunes) * extent.n_columns  # slots of the edge
        for top in range(0, extent.n_rows, HEIGHT):
            first = max(top + extent.low, first_live - 1, 0)
            stop = min(top + HEIGHT + extent.high, extent.n_columns)
            border = _left_border(block.rows, top, settings.n_channels, kind)
            cells = _hand_over(border, cells) if extent.is_chained else border
            diagonal = load(edge, first)
            store(edge, first, _bottom(cells))
            for column in range(first, stop):
                up = load(edge, column + 1)
                band_slot = extent.high + HEIGHT + top - column
                cells = _advance(
                    block, top, column, settings, kind, band_slot,
                    moves, shift + column, cells, diagonal, up,
                )  # fmt: skip
                diagonal = up
                store(edge, column + 1, _bottom(cells))
                if column >= last_live and _is_dead(cells, load(limits, 0)):
                    stop = column + 1
                    break
            if prunes:
                first_live, last_live = _live_slots(edge, first, stop, limits)
                if first_live > last_live:
                    return False
            shift += pitch
        return True

    return fill_tables


@lean_helper
def step_back(
    moves: np.ndarray, pitch: int, shift: int, lanes: int, lane: int, row: int, column: int
) -> tuple[Any, Any]:
    """Return the cell that a cell's best path came from, without branching."""
    strip, within = divmod(np.uint64(row), np.uint64(HEIGHT))
    word = (np.int64(strip) * pitch + column + shift) * _MOVE_WORDS + 2 * np.int64(within)
    if lanes == LANES:
        bit = LANE_BIT[np.uint64(lane)]
        left, up = np.int64(moves[np.uint64(word)]), np.int64(moves[np.uint64(word + 1)])
    else:
        at, bit = 2 * word + (lane >> 3), lane & 7
        left, up = np.int64(moves[np.uint64(at)]), np.int64(moves[np.uint64(at + 2)])
    return row - ((up | ~left) >> bit & 1), column - 1 + (up >> bit & 1)
