"""Copying series into the lanes of a block.

A series is read eight items at a time. The eight items of all lanes, one lane after another,
fill eight slots, and transposing those gives each item its own slot.
"""

import math
from typing import Any

import numpy as np
from numba import types

from .block import Block, Packed, Settings, longest, member, whole_strips
from .buffer import Buffer
from .jit import lean_helper
from .vector import LANES, Index, Vector
from .vector_code import VECTOR, lanes_of, vector_code

# Either filler makes a cell cost infinity. Their signs differ, so that they do so together too.
ROW_FILLER, COLUMN_FILLER = math.inf, -math.inf
# In float32, values are cut off here, so that no cost overflows.
_LARGEST = 1e14


@vector_code(VECTOR)
def _read(
    values: Buffer, start: Index, size: Index, item: Index, filler: Vector, units: Any, turn: Index
) -> Vector:
    """Return eight items in the block's units, with filler before and after the series."""
    items, inside = values.read(start, size, item)
    if units is not None:
        items = (items - units.shifts[turn]) * units.scale
        items = items.at_least(-_LARGEST).at_most(_LARGEST)
    return items.where(inside, filler)


@vector_code(types.none)
def _write(buffer: Buffer, item: Index, items: Vector) -> None:
    buffer.write(item, buffer.rounded(items).value)


@vector_code(types.none)
def _transpose_eight(buffer: Buffer, slot: Index) -> None:
    vectors, size = [buffer[slot + offset] for offset in range(LANES)], 2 * buffer.slot_size
    for _ in range(3):  # moving the even items to the front sorts by one bit of their number
        pairs = list(zip(vectors[::2], vectors[1::2], strict=True))
        vectors = [a.shuffle(b, [*range(odd, size, 2)]) for odd in (0, 1) for a, b in pairs]
    for offset, vector in enumerate(vectors):
        buffer[slot + offset] = vector.value


@lean_helper
def put_lane(
    buffer: np.ndarray,
    n_steps: int,
    lane: int,
    values: np.ndarray,
    start: int,
    length: int,
    delay: int,
    filler: float,
    settings: Settings,
) -> None:
    """Fill a lane with a series, after `delay` steps of filler. `transpose` must follow."""
    count, turn = settings.n_channels, 0
    for slot in range(0, n_steps * count, LANES):
        items = _read(
            values,
            start * count,
            length * count,
            slot - delay * count,
            filler,
            settings.units,
            turn,
        )
        _write(buffer, slot * lanes_of(buffer) + lane * LANES, items)
        turn = turn + 1 if turn + 1 < count else 0


@lean_helper
def transpose(buffer: np.ndarray, n_slots: int) -> None:
    for slot in range(0, n_slots, LANES):
        _transpose_eight(buffer, slot)


@lean_helper
def put_columns(block: Block, series: Packed, first: int, settings: Settings) -> int:
    """Load a series for each lane as columns, and return the number of columns."""
    (values, starts, lengths), margin, lanes = series, settings.margin, lanes_of(block.edge)
    n_columns = longest(lengths, first, first + lanes)
    n_steps = n_columns + 2 * margin
    for lane in range(lanes):
        index = member(lengths, first, lane)
        start, length = starts[index], lengths[index]
        put_lane(
            block.columns, n_steps, lane, values, start, length, margin, COLUMN_FILLER, settings
        )
    transpose(block.columns, n_steps * settings.n_channels)
    return n_columns


@lean_helper
def put_rows(block: Block, series: Packed, first: int, settings: Settings) -> int:
    """Load a series for each lane as rows, and return the number of rows."""
    (values, starts, lengths), lanes = series, lanes_of(block.edge)
    n_rows = whole_strips(longest(lengths, first, first + lanes))
    for lane in range(lanes):
        index = member(lengths, first, lane)
        start, length = starts[index], lengths[index]
        put_lane(
            block.rows, n_rows, lane, values, start, length, n_rows - length, ROW_FILLER, settings
        )
    transpose(block.rows, n_rows * settings.n_channels)
    return n_rows


@lean_helper
def put_shared_rows(
    block: Block, values: np.ndarray, start: int, length: int, settings: Settings
) -> int:
    """Load one series as the rows of all lanes, and return the number of rows.

    Each value is stored once, so the settings must be those for shared rows.
    """
    count, turn, n_rows = settings.n_channels, 0, whole_strips(length)
    for place in range(0, n_rows * count, LANES):
        item = place - (n_rows - length) * count
        items = _read(values, start * count, length * count, item, ROW_FILLER, settings.units, turn)
        _write(block.rows, place, items)
        turn = turn + 1 if turn + 1 < count else 0
    return n_rows
