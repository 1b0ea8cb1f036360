"""Weighing single swaps of centres, over a table of distances (points, candidates)."""

import numpy as np

from ..._kernels.klmedian.swaps import add_swap_costs
from ..collection import flat, frozen


def costs_after_swaps(
    distances: np.ndarray,
    columns: range,
    weights: np.ndarray,
    labels: np.ndarray,
    least: np.ndarray,
    k: int,
) -> np.ndarray:
    """Return the total cost for each centre that leaves and each of the columns that joins.

    Each point has its nearest centre in `labels`, and its two least weighted costs in `least`.
    """
    totals = np.zeros(len(columns)), np.zeros((k, len(columns)))
    add_swap_costs(frozen(distances), columns.start, flat(weights), labels, least, *totals)
    return totals[0] + totals[1]
