"""The costs of all single swaps in k-median, from one pass over the distances (FastPAM)."""

import numpy as np

from ..jit import kernel


@kernel
def add_swap_costs(
    distances: np.ndarray,
    first: int,
    weights: np.ndarray,
    labels: np.ndarray,
    least: np.ndarray,
    if_added: np.ndarray,
    if_own_goes: np.ndarray,
) -> None:
    """Add up the cost if a column from `first` on joins, and the rise if a centre then leaves."""
    for point in range(len(weights)):
        weight, label = weights[point], np.uint64(labels[point])
        nearest, second = least[point, 0], least[point, 1]
        for column in range(len(if_added)):
            cost = weight * distances[point, np.uint64(first + column)]
            served = cost if cost < nearest else nearest
            if_added[column] += served
            if_own_goes[label, column] += (cost if cost < second else second) - served
