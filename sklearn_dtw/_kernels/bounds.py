"""Keogh's lower bound: each row must meet some column that its band allows."""

import math
from typing import Any

import numpy as np
from numba import types

from .block import Block, Settings, band_of, member
from .buffer import Buffer
from .jit import lean_helper
from .loading import COLUMN_FILLER
from .power import norms_to_power
from .sweep import Recurrence
from .vector import Index, Vector
from .vector_code import VECTOR, lanes_of, load, store, vector_code


@vector_code(VECTOR)
def _add_excess(
    total: Vector, rows: Buffer, row: Index, envelope: Buffer, step: Index, settings: Any, kind: Any
) -> Vector:
    """Add the cost from a row's point to the nearest point of the envelope's box."""
    channels, p = kind.channels or settings.n_channels, kind.p or settings.p

    def excess(channel: Any) -> Vector:
        x, slot = rows.repeated(row * channels + channel), (step * channels + channel) * 2
        return x - x.at_least(envelope[slot]).at_most(envelope[slot + 1])

    return total + next(norms_to_power([excess], channels, p))


@vector_code(VECTOR)
def _lower(least: Vector, value: Vector) -> Vector:
    return value.at_most(least).where(value.like(COLUMN_FILLER) < value, least)


@vector_code(VECTOR)
def _higher(most: Vector, value: Vector) -> Vector:
    return value.at_least(most)


@vector_code(VECTOR)
def _constant(like: Buffer, number: Vector) -> Vector:
    return number


@vector_code(types.boolean)
def _limit_open_lanes(limits: Buffer, bounds: Vector, limit: Vector) -> Any:
    is_ruled_out = limit < bounds
    limits[0] = limit.like(-1.0).where(is_ruled_out, limit).value
    return limit.builder.not_(limit.all(is_ruled_out))


@lean_helper
def put_envelope(
    envelope: np.ndarray,
    block: Block,
    n_columns: int,
    row_lengths: np.ndarray,
    column_lengths: np.ndarray,
    first: int,
    settings: Settings,
) -> None:
    """Write the least and greatest value that each row can meet; `row_lengths` ascend."""
    count, low, high = settings.n_channels, 0, 0
    for lane in range(lanes_of(envelope)):
        m = column_lengths[member(column_lengths, first, lane)]
        for n in range(row_lengths[0], row_lengths[-1] + 1):
            band = band_of(n, m, settings.window)
            low, high = min(low, band[0]), max(high, band[1])
    for channel in range(count):
        least, most, done = _constant(envelope, math.inf), _constant(envelope, -math.inf), 0
        for step in range(row_lengths[-1]):
            if step + low > 0:  # until then, the range has only grown
                least, most = _constant(envelope, math.inf), _constant(envelope, -math.inf)
                done = step + low
            stop = min(step + high + 1, n_columns)
            for column in range(done, stop):
                value = load(block.columns, column * count + channel)
                least, most = _lower(least, value), _higher(most, value)
            done = stop
            store(envelope, 2 * (step * count + channel), least)
            store(envelope, 2 * (step * count + channel) + 1, most)


@lean_helper
def put_limits(
    block: Block,
    envelope: np.ndarray,
    n_rows: int,
    length: int,
    limit: float,
    settings: Settings,
    kind: Recurrence,
) -> bool:
    """Give the limit to the lanes whose bound is within it, and tell if there are any.

    The others get a negative one, so that they keep no cell alive.
    """
    total = _constant(envelope, 0.0)
    for step in range(length):
        row = n_rows - length + step
        total = _add_excess(total, block.rows, row, envelope, step, settings, kind)
    return _limit_open_lanes(block.limits, total, limit)
