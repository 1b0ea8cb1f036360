"""Near-linear routines for series that are too long for the optimal simplification."""

import math

import numpy as np

from ..jit import kernel, lean_helper
from ..power import TIE


@kernel
def count_turns(x: np.ndarray, swings: np.ndarray) -> int:
    """Return the most rises and falls, in any channel, that each exceed that channel's swing."""
    most = 0
    for channel in range(x.shape[1]):
        low = high = x[0, channel]
        turns = direction = 0
        for step in range(len(x)):
            value = x[step, channel]
            low, high = min(low, value), max(high, value)
            if direction != 1 and value - low > swings[channel]:
                turns, direction, high = turns + 1, 1, value
            elif direction != -1 and high - value > swings[channel]:
                turns, direction, low = turns + 1, -1, value
        most = max(most, turns)
    return most


@lean_helper
def _set_price(prices: np.ndarray, winners: np.ndarray, run: int, price: float) -> None:
    """Change one price in a tournament, whose first node names the cheapest run."""
    prices[run], node = price, (len(prices) + run) // 2
    while node:
        left, right = winners[2 * node], winners[2 * node + 1]
        winners[node], node = right if prices[right] * TIE < prices[left] else left, node // 2


@lean_helper
def _merging_price(means: np.ndarray, sizes: np.ndarray, run: int) -> float:
    """Return Ward's rise in the sum of squares if a run is merged with the next."""
    following, squared = run + sizes[run], 0.0
    if following == len(sizes):
        return math.inf
    for channel in range(means.shape[1]):
        squared += (means[run, channel] - means[following, channel]) ** 2
    return squared * sizes[run] * sizes[following] / (sizes[run] + sizes[following])


@kernel
def merge_runs(means: np.ndarray, n_runs: int, sizes: np.ndarray) -> None:
    """Merge a series' most alike neighbouring runs until `n_runs` are left.

    `means` starts as the series and `sizes` as ones. In the end, a run's mean and size stand
    at its first step, and the other sizes are zero. Peaks cost most to merge, and so survive.
    """
    m = len(sizes)
    prices, winners, earlier = np.empty(m), np.empty(2 * m, np.int64), np.empty(m + 1, np.int64)
    for run in range(m):
        prices[run], earlier[run], winners[run], winners[m + run] = math.inf, run - 1, 0, run
    for run in range(m):
        _set_price(prices, winners, run, _merging_price(means, sizes, run))
    for _ in range(m - n_runs):
        run = winners[1]
        following = run + sizes[run]
        sizes[run] += sizes[following]
        for channel in range(means.shape[1]):
            difference = means[following, channel] - means[run, channel]
            means[run, channel] += difference * sizes[following] / sizes[run]
        sizes[following], earlier[run + sizes[run]] = 0, run
        _set_price(prices, winners, following, math.inf)
        for changed in run, earlier[run]:
            if changed >= 0:
                _set_price(prices, winners, changed, _merging_price(means, sizes, changed))
