"""Floyd and Warshall's shortest paths. SciPy's holds the GIL and cannot be interrupted."""

import numpy as np
from numba import types

from ..buffer import Buffer
from ..jit import kernel, lean_helper
from ..vector import LANES, Index, Vector
from ..vector_code import vector_code


@vector_code(types.none)
def _offer(table: Buffer, slot: Index, to_via: Vector, onward_slot: Index) -> None:
    table[slot] = (to_via + table[onward_slot]).at_most(table[slot]).value


@lean_helper
def _shorten(table: np.ndarray, width: int, start: int, via: int) -> None:
    to_via, n_slots = table[start * width + via], width // LANES
    for slot in range(n_slots):
        _offer(table, start * n_slots + slot, to_via, via * n_slots + slot)


@kernel
def relax(table: np.ndarray, width: int, first: int, stop: int) -> None:
    """Let chains pass through the points from `first` to `stop`, in a flat table."""
    for via in range(first, stop):
        for start in range(first, stop):
            _shorten(table, width, start, via)
    # With those rows done, every other one meets them all while it is in the cache.
    for start in range(len(table) // width):
        if not first <= start < stop:
            for via in range(first, stop):
                _shorten(table, width, start, via)
