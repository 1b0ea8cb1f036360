"""Costs, the p-th powers of distances, of many pairs."""

import numpy as np

from .block import (
    Block,
    Extent,
    Packed,
    Settings,
    longest,
    new_block,
    put_band,
    put_columns,
    put_costs,
    put_rows,
    put_shared_rows,
    result,
)
from .dispatch import sweep
from .jit import helper, kernel, lean_helper
from .sweep import Mode
from .vector import ON, lanes_of

# Each kernel names the mode that its settings must have been compiled for.
PLAIN, PRUNED = Mode(), Mode(prunes=ON)


@helper
def block_for(rows: Packed, columns: Packed, settings: Settings) -> Block:
    first = np.int64(0)
    return new_block(
        longest(rows[2], first, len(rows[2])), longest(columns[2], first, len(columns[2])), settings
    )


@lean_helper
def put_pairs(
    block: Block,
    rows: Packed,
    columns: Packed,
    first: int,
    settings: Settings,
    penalties: np.ndarray,
) -> Extent:
    count = settings.n_channels
    put_costs(block.penalty, penalties, first, block.units)
    n_rows = put_rows(block, rows, first, count)
    n_columns = put_columns(block, columns, first, count)
    return put_band(block, n_rows, n_columns, rows[2], columns[2], first, settings.window)


@lean_helper
def take_results(block: Block, lengths: np.ndarray, first: int, out: np.ndarray) -> None:
    for lane in range(min(lanes_of(block.edge), len(lengths) - first)):
        index = np.uint64(first + lane)
        out[index] = result(block, lane, lengths[index])


@kernel
def cross_costs(
    rows: Packed, columns: Packed, settings: Settings, upper_only: bool, out: np.ndarray
) -> None:
    """Write the cost of every row series against every column series. Takes `PLAIN`."""
    values, starts, lengths = rows
    count = settings.n_channels
    block = block_for(rows, columns, settings)
    lanes = lanes_of(block.edge)
    for first in range(0, len(columns[2]), lanes):
        n_columns = put_columns(block, columns, first, count)
        extent, own = Extent(0, 0, 0, 0), columns[2][first : first + lanes]
        is_even = len(own) == lanes
        for length in own:
            is_even &= length == n_columns
        for row in range(min(first + lanes, len(starts)) if upper_only else len(starts)):
            n_rows = put_shared_rows(block, values, starts[row], lengths[row], count)
            if row == 0 or lengths[row] != lengths[row - 1]:
                shared = lengths[row : row + 1]
                extent = put_band(
                    block, n_rows, n_columns, shared, columns[2], first, settings.window
                )
            sweep(block, extent, settings, None)
            if is_even:  # all results stand in one slot, which is copied as a vector
                for lane in range(lanes):
                    out[np.uint64(row), np.uint64(first + lane)] = result(block, lane, n_columns)
            else:
                take_results(block, columns[2], first, out[row])


@kernel
def paired_costs(
    rows: Packed,
    columns: Packed,
    settings: Settings,
    penalties: np.ndarray,
    limits: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the cost of each row series against the column series of its number.

    For a cost above its limit, any number above that limit may be written. Takes `PRUNED`.
    """
    block = block_for(rows, columns, settings)
    lanes = lanes_of(block.edge)
    for first in range(0, len(out), lanes):
        extent = put_pairs(block, rows, columns, first, settings, penalties)
        put_costs(block.limits, limits, first, block.units)
        sweep(block, extent, settings, None)
        take_results(block, columns[2], first, out)
