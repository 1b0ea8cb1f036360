"""Warping paths of many pairs."""

import math

import numpy as np

from .block import Block, Extent, Packed, Settings, member, put_costs
from .costs import block_for, put_pairs, take_results
from .dispatch import sweep
from .jit import helper, kernel, lean_helper
from .sweep import move_layout, room_for_moves, step_back
from .vector_code import lanes_of


@helper
def new_trail(block: Block, n_channels: int) -> np.ndarray:
    """Return room for the cells of each lane's path, as (step, lane, row or column)."""
    lanes = lanes_of(block.edge)
    n_steps = (len(block.rows) + len(block.columns)) // (lanes * n_channels) + 1
    return np.empty((n_steps, lanes, 2), np.int32)


@lean_helper
def _trace(moves: np.ndarray, extent: Extent, lanes: int, trail: np.ndarray) -> None:
    """Walk all paths backwards from their first entry. Each ends at a cell with column -1."""
    pitch, shift = move_layout(extent)
    # A step waits for the one before it, so the lanes take turns.
    for step in range(len(trail) - 1):
        walking = False
        for lane in range(lanes):
            row, column = np.int64(trail[step, lane, 0]), np.int64(trail[step, lane, 1])
            if (row | column) >= 0:
                row, column = step_back(moves, pitch, shift, lanes, lane, row, column)
                walking = True
            trail[step + 1, lane, 0], trail[step + 1, lane, 1] = row, column
        if not walking:
            break


@lean_helper
def align(
    block: Block,
    extent: Extent,
    lengths: np.ndarray,
    first: int,
    settings: Settings,
    guesses: np.ndarray,
    moves: np.ndarray,
    trail: np.ndarray,
) -> None:
    """Find the paths of a loaded block, faster if their costs are within the `guesses`."""
    limits, lanes = block.limits, lanes_of(block.edge)
    put_costs(limits, guesses, first, block.units)
    for attempt in range(3):  # a guess is seldom far too low, but the last attempt has no limits
        is_exact = sweep(block, extent, settings, moves)
        for lane in range(lanes):
            length = lengths[member(lengths, first, lane)]
            is_exact &= block.edge[np.uint64(length * lanes + lane)] <= limits[lane]
            trail[0, lane, 0], trail[0, lane, 1] = extent.n_rows - 1, length - 1
        if is_exact:
            break
        for lane in range(lanes):
            limits[lane] = math.inf if attempt else 3 * limits[lane]
    _trace(moves, extent, lanes, trail)


@kernel
def paired_paths(
    rows: Packed,
    columns: Packed,
    settings: Settings,
    penalties: np.ndarray,
    guesses: np.ndarray,
    costs: np.ndarray,
    steps: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Write each pair's cost, path and path size. Paths run backwards, end to end."""
    count = settings.n_channels
    block = block_for(rows, columns, settings)
    trail = new_trail(block, count)
    moves = np.empty(0, np.uint8)
    written, lanes = 0, lanes_of(block.edge)
    for first in range(0, len(costs), lanes):
        extent = put_pairs(block, rows, columns, first, settings, penalties)
        moves = room_for_moves(moves, block, extent)
        align(block, extent, columns[2], first, settings, guesses, moves, trail)
        take_results(block, columns[2], first, costs)
        for pair in range(first, min(first + lanes, len(costs))):
            lane, n_filler, step = pair - first, extent.n_rows - rows[2][pair], 0
            while trail[step, lane, 1] >= 0:
                steps[0, written + step] = trail[step, lane, 0] - n_filler
                steps[1, written + step] = trail[step, lane, 1]
                step += 1
            sizes[pair] = step
            written += step
