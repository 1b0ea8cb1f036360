"""Walking through the rows of a large array, such as a memmap, in bounded memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np

_BLOCK_VALUES = 2**21
_BLOCK_ROWS = 2**17


def row_blocks(data: Any) -> Iterator[tuple[Any, int]]:
    """Yield (rows, number of the first). Anything but a large array is one block."""
    if not isinstance(data, np.ndarray) or data.ndim < 2 or data.size <= _BLOCK_VALUES:
        yield data, 0
        return
    size = min(max(_BLOCK_VALUES // data[0].size, 64), _BLOCK_ROWS)
    for first in range(0, len(data), size):
        yield data[first : first + size], first
