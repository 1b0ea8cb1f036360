"""The sweep for a narrow band, most of whose strips would lie outside it.

The band's cells in one row stay in registers, and slide down the diagonal::

    #  #  #  .  .  .        Mirrored, a row is a column of a strip: the cells
    .  #  #  #  .  .        "to its left" are those of the last row, moved
    .  .  #  #  #  .        by one. So both use the same recurrence.

All series must have one length, so that no lane needs a band of its own. Limits are ignored.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .block import Block, Extent, Settings
from .buffer import Buffer
from .sweep import Recurrence, Strip, line_of_cells
from .vector import Index, Vector
from .vector_code import LIKE_LAST, VECTOR, store, vector_code


@vector_code(LIKE_LAST)
def _opening(like: Buffer, zero: Vector, width: int) -> Strip:
    return [zero if offset == width // 2 else zero.like(math.inf) for offset in range(width)]


@vector_code(VECTOR)
def _middle(cells: Strip) -> Vector:
    return cells[len(cells) // 2]


@vector_code(LIKE_LAST)
def _slide(block: Any, row: Index, column: Index, settings: Any, kind: Any, above: Strip) -> Strip:
    places = [(row, column + offset, None) for offset in range(len(above))]
    outside = above[0].like(math.inf)
    return line_of_cells(block, places, settings, kind, [*above[1:], outside], above[0], outside)[0]


def sliding_sweep(kind: Recurrence) -> Callable[..., bool]:
    def slide_band(block: Block, extent: Extent, settings: Settings, moves: np.ndarray) -> bool:
        """Leave each table's result where `fill_tables` would."""
        top = extent.n_rows - extent.n_columns
        cells = _opening(block.edge, 0.0, kind.band_width)
        for step in range(extent.n_columns):  # the margin takes up the radius
            cells = _slide(block, top + step, step, settings, kind, cells)
        store(block.edge, extent.n_columns, _middle(cells))
        return True

    return slide_band
