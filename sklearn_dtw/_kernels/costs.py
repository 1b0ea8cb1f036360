"""Costs, the p-th powers of distances, of many pairs."""

import numpy as np

from .block import Block, Extent, Packed, Settings, longest, new_block, put_band, put_costs, result
from .dispatch import sweep
from .jit import helper, kernel, lean_helper
from .loading import put_columns, put_rows, put_shared_rows
from .vector_code import lanes_of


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
    put_costs(block.penalty, penalties, first, block.units)
    n_rows = put_rows(block, rows, first, settings)
    n_columns = put_columns(block, columns, first, settings)
    return put_band(block, n_rows, n_columns, rows[2], columns[2], first, settings.window)


@lean_helper
def take_results(block: Block, lengths: np.ndarray, first: int, out: np.ndarray) -> None:
    for lane in range(min(lanes_of(block.edge), len(lengths) - first)):
        index = np.uint64(first + lane)
        out[index] = result(block, lane, lengths[index])


@kernel
def cross_costs(
    rows: Packed,
    columns: Packed,
    settings: Settings,
    lead: int,
    limits: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the costs of the row series against the column series.

    A vector of columns meets only the rows that are less than `lead` past its first column.
    There may be `limits`, one a column. For a cost above its limit, any number above that
    limit is written, or none.
    """
    values, starts, lengths = rows
    block = block_for(rows, columns, settings)
    lanes = lanes_of(block.edge)
    for first in range(0, len(columns[2]), lanes):
        n_columns = put_columns(block, columns, first, settings)
        extent, own = Extent(0, 0, 0, 0, False), columns[2][first : first + lanes]
        if len(limits):
            put_costs(block.limits, limits, first, block.units)
        is_even = len(own) == lanes
        for length in own:
            is_even &= length == n_columns
        for row in range(min(first + lead, len(lengths))):
            n_rows = put_shared_rows(block, values, starts[row], lengths[row], settings)
            if row == 0 or lengths[row] != lengths[row - 1]:
                shared = lengths[row : row + 1]
                extent = put_band(
                    block, n_rows, n_columns, shared, columns[2], first, settings.window
                )
            if not sweep(block, extent, settings, None):
                continue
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

    For a cost above its limit, any number above that limit may be written.
    """
    block = block_for(rows, columns, settings)
    lanes = lanes_of(block.edge)
    for first in range(0, len(out), lanes):
        extent = put_pairs(block, rows, columns, first, settings, penalties)
        put_costs(block.limits, limits, first, block.units)
        sweep(block, extent, settings, None)
        take_results(block, columns[2], first, out)
