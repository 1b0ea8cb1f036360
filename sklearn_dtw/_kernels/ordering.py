"""Sorting series of any lengths by their values."""

import numpy as np

from .block import Packed
from .jit import helper, kernel


@helper
def _compare(series: Packed, count: int, a: int, b: int) -> int:
    """Return a number with the sign of a - b, item by item and NaN last."""
    values, starts, lengths = series
    for item in range(min(lengths[a], lengths[b]) * count):
        x, y = values[starts[a] * count + item], values[starts[b] * count + item]
        if x != y and (x == x or y == y):
            return -1 if x < y or y != y else 1
    return lengths[a] - lengths[b]


@kernel
def sort_series(
    series: Packed, count: int, order: np.ndarray, spare: np.ndarray, is_new: np.ndarray
) -> None:
    """Merge-sort `order` in place, and mark the first of each run of equal series."""
    n, width = len(order), 1
    while width < n:
        for start in range(0, n - width, 2 * width):
            middle, stop = start + width, min(start + 2 * width, n)
            if _compare(series, count, order[middle - 1], order[middle]) <= 0:
                continue
            for at in range(start, middle):
                spare[at] = order[at]
            left, right = start, middle
            while left < middle:
                at = left + right - middle
                if right < stop and _compare(series, count, order[right], spare[left]) < 0:
                    order[at] = order[right]
                    right += 1
                else:
                    order[at] = spare[left]
                    left += 1
        width *= 2
    for at in range(1, n):
        is_new[at] = _compare(series, count, order[at - 1], order[at]) != 0
