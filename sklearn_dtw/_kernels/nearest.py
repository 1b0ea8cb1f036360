"""The nearest of a few centres. Tables are left unfinished where they cannot win."""

import math

import numpy as np
from llvmlite import ir
from numba import types

from .block import Extent, Packed, Settings, cost_scale, member, put_band
from .buffer import Buffer
from .costs import block_for
from .dispatch import sweep
from .jit import kernel
from .loading import put_columns, put_shared_rows
from .vector import Vector
from .vector_code import lanes_of, store, vector_code

# The slots of a search's state. A label is a float there, and infinite until a centre is found.
_LEAST, _SECOND, _LABEL = range(3)


@vector_code(types.none)
def _set_limits(limits: Buffer, state: Buffer, factor: Vector, pad: Vector) -> None:
    limits[0] = (state[_LEAST] * factor + pad).value


@vector_code(types.none)
def _keep_nearest(state: Buffer, edge: Buffer, ends: Buffer, label: Vector) -> None:
    """Take in one centre's costs, which stand at the items `ends` of the edge."""
    cost, least, holder = edge.gather(ends), state[_LEAST], state[_LABEL]
    tied_holder = label.where(label < holder, holder)
    winner = label.where(cost < least, holder.where(least < cost, tied_holder))
    # A guess is no rival, and in a second look the winner meets itself.
    loser = cost.at_least(least).where(holder < math.inf, cost.where(least < cost, math.inf))
    state[_SECOND] = state[_SECOND].at_most(loser.where(label.differs_from(holder), math.inf)).value
    state[_LEAST], state[_LABEL] = least.at_most(cost).value, winner.value


@vector_code(types.boolean)
def _drop_failed_guesses(state: Buffer) -> ir.Value:
    """Let the lanes that found no centre within their guess look again. Tell if there are any."""
    found = state[_LABEL] < math.inf
    for slot in _LEAST, _SECOND:
        state[slot] = state[slot].where(found, math.inf).value
    return state.builder.not_(state[_LABEL].all(found))


@kernel
def find_nearest(
    centers: Packed,
    series: Packed,
    settings: Settings,
    margin: tuple[float, float],
    labels: np.ndarray,
    costs: np.ndarray,
    runners_up: np.ndarray,
) -> None:
    """Replace a guess at each series' label and cost with the true ones.

    The search starts at the guessed label, and is fastest if the cost is within its guess.
    `runners_up` gets the second least cost where that is at most ``least * factor + pad``,
    the two numbers of `margin`, and elsewhere something above that.
    """
    (values, starts, lengths), sizes, k = centers, series[2], len(centers[2])
    block = block_for(centers, series, settings)
    lanes, scale, (factor, pad) = lanes_of(block.edge), cost_scale(block.units), margin
    state, ends = np.empty(3 * lanes, block.edge.dtype), np.empty(lanes, np.int64)
    shortfall = 0.0  # where guesses have lately been too low, the next ones are raised
    for first in range(0, len(sizes), lanes):
        n_columns, extent = put_columns(block, series, first, settings), Extent(0, 0, 0, 0, False)
        store(state, _SECOND, math.inf)
        store(state, _LABEL, math.inf)
        for lane in range(lanes):
            own = member(sizes, first, lane)
            state[lane], ends[lane] = (costs[own] + shortfall) * scale, sizes[own] * lanes + lane
        row = labels[member(sizes, first, lanes // 2)]
        for turn in range(2 * k):
            if turn == k and not _drop_failed_guesses(state):
                break
            n_rows = put_shared_rows(block, values, starts[row], lengths[row], settings)
            if turn == 0 or lengths[row] != lengths[row - 1]:
                shared = lengths[row : row + 1]
                extent = put_band(block, n_rows, n_columns, shared, sizes, first, settings.window)
            _set_limits(block.limits, state, factor, pad * scale)
            if sweep(block, extent, settings, None):
                _keep_nearest(state, block.edge, ends, float(row))
            row = row + 1 if row + 1 < k else 0
        shortfall *= 0.9
        for lane in range(min(lanes, len(sizes) - first)):
            index, cost = np.uint64(first + lane), state[lane] / scale
            shortfall = max(shortfall, 2 * (cost - costs[index]))
            runners_up[index] = state[_SECOND * lanes + lane] / scale
            labels[index], costs[index] = state[_LABEL * lanes + lane], cost
