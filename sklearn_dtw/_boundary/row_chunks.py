"""Walking through the rows of a large array, such as a memmap, in bounded memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np

_CHUNK_VALUES = 2**21
_CHUNK_ROWS = 2**17


def row_chunks(data: Any) -> Iterator[tuple[Any, int]]:
    """Yield (rows, number of the first). Anything but a large array is one chunk."""
    if not isinstance(data, np.ndarray) or data.ndim < 2 or data.size <= _CHUNK_VALUES:
        yield data, 0
        return
    size = min(max(_CHUNK_VALUES // data[0].size, 64), _CHUNK_ROWS)
    for first in range(0, len(data), size):
        yield data[first : first + size], first
