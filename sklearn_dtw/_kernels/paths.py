"""Warping paths of many pairs."""

import math
from typing import Any

import numpy as np

from .block import Block, Extent, Packed, Window, member, put_each, result
from .costs import block_for, put_pairs, take_results
from .jit import helper, kernel
from .sweep import move_layout, room_for_moves, step_back, sweep
from .vector import LANES, store, value_of


@helper
def new_trail(block: Block, n_channels: int) -> np.ndarray:
    """Return room for the cells of eight paths, as (step, lane, row or column)."""
    n_steps = (len(block.rows) + len(block.columns)) // (LANES * n_channels) + 1
    return np.empty((n_steps, LANES, 2), np.int64)


@helper
def _trace(
    moves: np.ndarray, extent: Extent, lengths: np.ndarray, first: int, trail: np.ndarray
) -> None:
    """Walk all paths backwards. Each ends at its first cell with column -1."""
    pitch, shift = move_layout(extent)
    for lane in range(LANES):
        trail[0, lane, 0] = extent.n_rows - 1
        trail[0, lane, 1] = lengths[member(lengths, first, lane)] - 1
    # A step waits for the one before it, so the lanes take turns.
    for step in range(len(trail) - 1):
        walking = False
        for lane in range(LANES):
            row, column = trail[step, lane, 0], trail[step, lane, 1]
            if (row | column) >= 0:
                row, column = step_back(moves, pitch, shift, lane, row, column)
                walking = True
            trail[step + 1, lane, 0], trail[step + 1, lane, 1] = row, column
        if not walking:
            break


@helper
def align(
    block: Block,
    extent: Extent,
    lengths: np.ndarray,
    first: int,
    channels: Any,
    p: Any,
    window: Window,
    stiffness: Any,
    guesses: np.ndarray,
    moves: np.ndarray,
    trail: np.ndarray,
) -> None:
    """Find the paths of a loaded block, faster if their costs are within the `guesses`."""
    put_each(block.penalty, stiffness, first)
    limits = block.limits
    put_each(limits, guesses, first)
    while True:
        is_exact = sweep(block, extent, channels, p, window, stiffness, moves, limits, None)
        for lane in range(LANES):
            cost = result(block, lane, lengths[member(lengths, first, lane)])
            is_exact &= cost <= limits[lane]
        if is_exact:
            break
        store(limits, 0, math.inf)
    _trace(moves, extent, lengths, first, trail)


@kernel
def paired_paths(
    rows: Packed,
    columns: Packed,
    channels: Any,
    p: Any,
    window: Window,
    stiffness: Any,
    guesses: np.ndarray,
    costs: np.ndarray,
    cells: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Write each pair's cost, path and path size. Paths run backwards, end to end."""
    count = value_of(channels)
    block = block_for(rows, columns, count)
    trail = new_trail(block, count)
    moves = np.empty(0, np.uint8)
    written = 0
    for first in range(0, len(costs), LANES):
        extent = put_pairs(block, rows, columns, first, count, window)
        moves = room_for_moves(moves, extent)
        align(
            block, extent, columns[2], first, channels, p, window, stiffness, guesses,
            moves, trail,
        )  # fmt: skip
        take_results(block, columns[2], first, costs)
        for pair in range(first, min(first + LANES, len(costs))):
            lane, n_filler, step = pair - first, extent.n_rows - rows[2][pair], 0
            while trail[step, lane, 1] >= 0:
                cells[0, written + step] = trail[step, lane, 0] - n_filler
                cells[1, written + step] = trail[step, lane, 1]
                step += 1
            sizes[pair] = step
            written += step
