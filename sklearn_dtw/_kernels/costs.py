"""Costs, the p-th powers of distances, of many pairs."""

import numpy as np

from .block import (
    Block,
    Extent,
    Packed,
    Settings,
    longest,
    member,
    new_block,
    put_columns,
    put_each,
    put_rows,
    put_settings,
    put_shared_rows,
    result,
)
from .jit import helper, kernel
from .sweep import sweep
from .vector import LANES, value_of


@helper
def block_for(rows: Packed, columns: Packed, n_channels: int) -> Block:
    first = np.int64(0)
    return new_block(
        longest(rows[2], first, len(rows[2])),
        longest(columns[2], first, len(columns[2])),
        n_channels,
    )


@helper
def put_pairs(
    block: Block, rows: Packed, columns: Packed, first: int, count: int, settings: Settings
) -> Extent:
    n_rows = put_rows(block, rows, first, count)
    n_columns = put_columns(block, columns, first, count)
    return put_settings(block, n_rows, n_columns, rows[2], columns[2], first, settings)


@helper
def take_results(block: Block, lengths: np.ndarray, first: int, out: np.ndarray) -> None:
    for lane in range(LANES):
        index = member(lengths, first, lane)
        out[np.uint64(index)] = result(block, lane, lengths[np.uint64(index)])


@kernel
def cross_costs(
    rows: Packed, columns: Packed, settings: Settings, upper_only: bool, out: np.ndarray
) -> None:
    """Write the cost of every row series against every column series."""
    values, starts, lengths = rows
    count = value_of(settings.channels)
    block = block_for(rows, columns, count)
    for first in range(0, len(columns[2]), LANES):
        n_columns = put_columns(block, columns, first, count)
        extent = Extent(0, 0, 0, 0)
        for row in range(min(first + LANES, len(starts)) if upper_only else len(starts)):
            n_rows = put_shared_rows(block, values, starts[row], lengths[row], count)
            if row == 0 or lengths[row] != lengths[row - 1]:
                shared = lengths[row : row + 1]
                extent = put_settings(block, n_rows, n_columns, shared, columns[2], first, settings)
            sweep(block, extent, settings)
            take_results(block, columns[2], first, out[row])


@kernel
def paired_costs(
    rows: Packed, columns: Packed, settings: Settings, limits: np.ndarray, out: np.ndarray
) -> None:
    """Write the cost of each row series against the column series of its number.

    For a cost above its limit, any number above that limit may be written.
    """
    count = value_of(settings.channels)
    block = block_for(rows, columns, count)
    for first in range(0, len(out), LANES):
        extent = put_pairs(block, rows, columns, first, count, settings)
        put_each(block.limits, limits, first)
        sweep(block, extent, settings, limits=block.limits)
        take_results(block, columns[2], first, out)
