"""The nearest of a few centres. Tables are left unfinished where they cannot win."""

import math

import numpy as np

from .block import (
    Extent,
    Packed,
    Settings,
    member,
    put_columns,
    put_each,
    put_settings,
    put_shared_rows,
    result,
)
from .costs import block_for
from .jit import helper, kernel
from .sweep import sweep
from .vector import LANES, value_of


@helper
def _reopen(least: np.ndarray, best: np.ndarray, k: int) -> bool:
    """Lift the limit of lanes that found no centre within it, and tell if there are any."""
    any_open = False
    for lane in range(LANES):
        if best[lane] == k:
            least[lane], any_open = math.inf, True
    return any_open


@kernel
def find_nearest(
    centers: Packed,
    series: Packed,
    settings: Settings,
    are_guesses: bool,
    labels: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Replace each series' cost and label with those of its nearest centre, if it is as near.

    If they `are_guesses`, they are replaced in any case, and say where to look first.
    """
    values, starts, lengths = centers
    count, sizes, k = value_of(settings.channels), series[2], len(starts)
    block = block_for(centers, series, count)
    least, best, ends = block.limits, np.empty(LANES, np.int64), np.empty(LANES, np.int64)
    for first in range(0, len(sizes), LANES):
        n_columns, extent = put_columns(block, series, first, count), Extent(0, 0, 0, 0)
        put_each(least, costs, first)
        put_each(ends, sizes, first)
        for lane in range(LANES):
            best[lane] = k
        row = labels[member(sizes, first, LANES // 2)] if are_guesses else 0
        for turn in range(2 * k):
            if turn == k and not (are_guesses and _reopen(least, best, k)):
                break
            n_rows = put_shared_rows(block, values, starts[row], lengths[row], count)
            if turn == 0 or lengths[row] != lengths[row - 1]:
                shared = lengths[row : row + 1]
                extent = put_settings(block, n_rows, n_columns, shared, sizes, first, settings)
            if sweep(block, extent, settings, limits=least):
                for lane in range(LANES):
                    cost, so_far, holder = result(block, lane, ends[lane]), least[lane], best[lane]
                    wins = (cost < so_far) | ((cost == so_far) & (row < holder))
                    least[lane], best[lane] = min(cost, so_far), holder + wins * (row - holder)
            row = row + 1 if row + 1 < k else 0
        for lane in range(min(LANES, len(sizes) - first)):
            labels[first + lane], costs[first + lane] = best[lane], least[lane]
