"""Lower bounds, and costs for only those pairs that the bounds leave in the running."""

import math
from typing import Any

import numpy as np

from .block import (
    Block,
    Packed,
    Settings,
    band_of,
    cost_scale,
    member,
    put_band,
    put_columns,
    put_shared_rows,
    result,
)
from .costs import block_for
from .dispatch import sweep
from .jit import kernel, lean_helper
from .power import norms_to_power
from .sweep import Recurrence
from .vector import (
    LANES,
    VECTOR,
    Buffer,
    Index,
    Vector,
    higher,
    lanes_of,
    load,
    lower,
    store,
    vector_code,
)


@vector_code(VECTOR)
def _add_excess(
    total: Vector, rows: Buffer, row: Index, envelope: Buffer, step: Index, settings: Any, kind: Any
) -> Vector:
    """Add the cost from a row's point to the nearest point of the envelope's box."""
    channels, p = kind.channels or settings.n_channels, kind.p or settings.p

    def excess(channel: Any) -> Vector:
        x, slot = rows[row * channels + channel], (step * channels + channel) * 2
        return x - x.at_least(envelope[slot]).at_most(envelope[slot + 1])

    return total + next(norms_to_power([excess], channels, p))


@lean_helper
def _put_envelope(
    block: Block, n_columns: int, count: int, low: int, high: int, n: int, envelope: np.ndarray
) -> None:
    """Write the least and greatest value that each of n rows can be matched to."""
    for step in range(n):
        first, stop = max(step + low, 0), min(step + high + 1, n_columns)
        for channel in range(count):
            slot = 2 * (step * count + channel)
            least = most = load(block.columns, first * count + channel)
            if step and first == 0:  # the range has only grown
                first_new = min(step + high, stop)
                least, most = (
                    load(envelope, slot - 2 * count),
                    load(envelope, slot - 2 * count + 1),
                )
            else:
                first_new = first
            for column in range(first_new, stop):
                value = load(block.columns, column * count + channel)
                least, most = lower(least, value), higher(most, value)
            store(envelope, slot, least)
            store(envelope, slot + 1, most)


@kernel
def lower_bounds(
    queries: Packed, references: Packed, settings: Settings, kind: Recurrence, out: np.ndarray
) -> None:
    """Write Keogh's float64 bound of each query and reference; queries sort by length."""
    values, starts, lengths = queries
    count = settings.n_channels
    block = block_for(queries, references, settings)
    envelope = np.empty(2 * lengths[-1] * count * LANES)
    for first in range(0, len(references[2]), LANES):
        n_columns = put_columns(block, references, first, count)
        low = high = 0
        for lane in range(LANES):
            m = references[2][member(references[2], first, lane)]
            for n in range(lengths[0], lengths[-1] + 1):
                band = band_of(n, m, settings.window)
                low, high = min(low, band[0]), max(high, band[1])
        _put_envelope(block, n_columns, count, low, high, lengths[-1], envelope)
        for query in range(len(starts)):
            n = lengths[query]
            n_filler = put_shared_rows(block, values, starts[query], n, count) - n
            total = lower(0.0, 0.0)
            for step in range(n):
                total = _add_excess(
                    total, block.rows, n_filler + step, envelope, step, settings, kind
                )
            store(block.edge, 0, total)
            for lane in range(LANES):
                out[query, member(references[2], first, lane)] = block.edge[lane]


@kernel
def wanted_costs(
    queries: Packed,
    references: Packed,
    settings: Settings,
    wanted: np.ndarray,
    limits: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the wanted costs, or infinity for some above their query's limit. Takes `PRUNED`."""
    values, starts, lengths = queries
    count, zero, n_references = settings.n_channels, np.int64(0), len(references[2])
    block = block_for(queries, references, settings)
    lanes = lanes_of(block.edge)
    queue, limit = np.empty((3, lanes), np.int64), block.limits
    for query in range(len(starts)):
        n_rows = put_shared_rows(block, values, starts[query], lengths[query], count)
        store(limit, 0, limits[query] * cost_scale(block.units))
        waiting = 0
        for reference in range(n_references):
            queue[0, waiting] = reference
            waiting += wanted[query, reference]
            if waiting < lanes and (waiting == 0 or reference < n_references - 1):
                continue
            for lane in range(waiting):
                queue[1, lane] = references[1][queue[0, lane]]
                queue[2, lane] = references[2][queue[0, lane]]
            sizes, own_size = queue[2, :waiting], lengths[query : query + 1]
            n_columns = put_columns(block, (references[0], queue[1], sizes), zero, count)
            extent = put_band(block, n_rows, n_columns, own_size, sizes, zero, settings.window)
            finished = sweep(block, extent, settings, None)
            for lane in range(waiting):
                cost = result(block, lane, sizes[lane]) if finished else math.inf
                out[query, queue[0, lane]] = cost
            waiting = 0
