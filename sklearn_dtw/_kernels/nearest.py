"""The nearest of a few centres. Tables are left unfinished where they cannot win."""

import math

import numpy as np

from .block import (
    Extent,
    Packed,
    Settings,
    cost_scale,
    member,
    put_band,
    put_columns,
    put_shared_rows,
    result,
)
from .costs import block_for
from .dispatch import sweep
from .jit import kernel
from .vector import lanes_of


@kernel
def find_nearest(
    centers: Packed,
    series: Packed,
    settings: Settings,
    margin: tuple[float, float],
    are_guesses: bool,
    labels: np.ndarray,
    costs: np.ndarray,
    runners_up: np.ndarray,
) -> None:
    """Replace each series' cost and label with those of its nearest centre, if it is as near.

    If they `are_guesses`, they are replaced in any case, and say where to look first.
    `runners_up` gets the second least cost where that is at most ``least * factor + pad``,
    the two numbers of `margin`, and elsewhere something above that. Takes `PRUNED`.
    """
    values, starts, lengths = centers
    count, sizes, k = settings.n_channels, series[2], len(starts)
    block = block_for(centers, series, settings)
    lanes, scale, (factor, pad) = lanes_of(block.edge), cost_scale(block.units), margin
    least, second = np.empty(lanes), np.empty(lanes)
    best, ends = np.empty(lanes, np.int64), np.empty(lanes, np.int64)
    for first in range(0, len(sizes), lanes):
        n_columns, extent = put_columns(block, series, first, count), Extent(0, 0, 0, 0)
        for lane in range(lanes):
            index = member(sizes, first, lane)
            least[lane], second[lane], best[lane], ends[lane] = (
                costs[index],
                math.inf,
                k,
                sizes[index],
            )
        row = labels[member(sizes, first, lanes // 2)] if are_guesses else 0
        for turn in range(2 * k):
            if turn == k:  # lanes that found no centre within their guess look again without it
                any_open = False
                for lane in range(lanes):
                    if are_guesses and best[lane] == k:
                        least[lane], second[lane], any_open = math.inf, math.inf, True
                if not any_open:
                    break
            n_rows = put_shared_rows(block, values, starts[row], lengths[row], count)
            if turn == 0 or lengths[row] != lengths[row - 1]:
                shared = lengths[row : row + 1]
                extent = put_band(block, n_rows, n_columns, shared, sizes, first, settings.window)
            for lane in range(lanes):
                block.limits[lane] = (least[lane] * factor + pad) * scale
            if sweep(block, extent, settings, None):
                for lane in range(lanes):
                    cost, so_far, holder = result(block, lane, ends[lane]), least[lane], best[lane]
                    wins = (cost < so_far) | ((cost == so_far) & (row < holder))
                    # A guess is no rival, and in a second look the winner meets itself.
                    is_rival = (row != holder) & ((holder < k) | (not wins))
                    second[lane] = min(second[lane], max(cost, so_far) if is_rival else math.inf)
                    least[lane], best[lane] = min(cost, so_far), holder + wins * (row - holder)
            row = row + 1 if row + 1 < k else 0
        for lane in range(min(lanes, len(sizes) - first)):
            index = first + lane
            labels[index], costs[index], runners_up[index] = best[lane], least[lane], second[lane]
