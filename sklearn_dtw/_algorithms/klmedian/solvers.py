"""Weighted k-median over a table of distances (points, candidates)."""

from functools import partial
from itertools import cycle

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from ..._engine.klmedian.swaps import costs_after_swaps
from ..._engine.threads import interruptibly
from ..weighted import draw

MAX_EXACT_SERIES = 300
_EXACT_SECONDS = 600
# A swap must gain this share of the cost over k, which bounds their number.
_MIN_GAIN = 1e-3
# Candidates weighed for one swap. Many centres need many swaps, so each must be cheap.
_SWAP_CANDIDATES = 300


def _random_start(
    distances: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
) -> list[int]:
    """Serve points drawn in proportion to their cost, each with its best candidate."""
    chosen: list[int] = []
    scores, nearest = weights, np.full(len(weights), np.inf)
    for _ in range(k):
        offers = distances[draw(scores, 1, rng)[0]].copy()
        offers[chosen] = np.inf
        chosen.append(int(offers.argmin()))
        nearest = np.minimum(nearest, distances[:, chosen[-1]])
        scores = weights * nearest if nearest.any() else weights
    return chosen


def _two_nearest(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's least column, and its two least costs."""
    return costs.argmin(axis=1), np.partition(costs, 1, axis=1)[:, :2].copy()


def local_search(
    distances: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Make single swaps while one helps: a 5-approximation (Theorem 39)."""
    n_candidates = distances.shape[1]
    if k >= n_candidates:
        return np.arange(n_candidates)
    distances, weights = np.ascontiguousarray(distances), np.asarray(weights, float)
    if k == 1:
        return (weights[:, None] * distances).sum(axis=0).argmin(keepdims=True)
    chosen = np.array(_random_start(distances, weights, k, rng))
    costs = weights[:, None] * distances[:, chosen]
    labels, least = _two_nearest(costs)
    firsts, n_in_vain = range(0, n_candidates, _SWAP_CANDIDATES), 0
    turns = cycle(range(first, min(first + _SWAP_CANDIDATES, n_candidates)) for first in firsts)
    while n_in_vain < len(firsts):
        columns, n_in_vain = next(turns), n_in_vain + 1
        totals = costs_after_swaps(distances, columns, weights, labels, least, k)
        leaving, column = divmod(int(totals.argmin()), len(columns))
        if totals[leaving, column] < (1 - _MIN_GAIN / k) * least[:, 0].sum():
            offered = weights * distances[:, columns[column]]
            touched = np.flatnonzero(np.minimum(costs[:, leaving], offered) <= least[:, 1])
            chosen[leaving], costs[:, leaving], n_in_vain = columns[column], offered, 0
            labels[touched], least[touched] = _two_nearest(costs[touched])
    return chosen


def check_exact_size(n_series: int) -> None:
    if n_series > MAX_EXACT_SERIES:
        raise ValueError(
            f"solver='exact' takes a coreset of at most {MAX_EXACT_SERIES} series, but this "
            f"one has {n_series:,}. Set a smaller coreset_size, or solver='local_search'."
        )


def exact_search(
    distances: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Return the best k candidates, from an integer program."""
    n_points, n_candidates = distances.shape
    costs = weights[:, None] * distances
    good = local_search(distances, weights, k, rng)
    good_cost = costs[:, good].min(axis=1).sum()
    if k == 1 or k >= n_candidates or good_cost == 0:
        return good
    # Variables: how far each candidate is open, then how far it serves each point.
    # The solver's tolerances are absolute, so costs are scaled to about 1 a point.
    prices = np.minimum(costs / good_cost, 2).ravel() * n_points
    is_open = np.arange(n_candidates + prices.size) < n_candidates
    each_point, each_candidate = sparse.eye_array(n_points), sparse.eye_array(n_candidates)
    served = sparse.kron(each_point, np.ones((1, n_candidates)))
    opened = sparse.kron(np.ones((n_points, 1)), each_candidate)
    no_candidates = sparse.csr_array((n_points, n_candidates))
    constraints = [
        LinearConstraint(is_open[None].astype(float), k, k),
        LinearConstraint(sparse.hstack([no_candidates, served]), 1, 1),
        LinearConstraint(sparse.hstack([-opened, sparse.eye_array(prices.size)]), ub=0),
    ]
    options = {"mip_rel_gap": 0, "presolve": False, "time_limit": _EXACT_SECONDS}
    solve = partial(
        milp, integrality=is_open, bounds=Bounds(0, 1), constraints=constraints, options=options
    )
    solution = interruptibly(solve, np.concatenate([np.zeros(n_candidates), prices]))
    if not solution.success:
        raise ValueError(
            f"solver='exact' did not finish: {solution.message} Set a smaller "
            "coreset_size, or solver='local_search'."
        )
    return np.flatnonzero(solution.x[:n_candidates] > 0.5)
