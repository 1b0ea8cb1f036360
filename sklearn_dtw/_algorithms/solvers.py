"""Weighted k-median over a table of distances (points, candidates)."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from .._engine.threads import interruptibly

MAX_EXACT_SERIES = 300
_EXACT_SECONDS = 600
# A swap must gain this share of the cost over k, which bounds their number.
_MIN_GAIN = 1e-3


def _random_start(
    distances: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
) -> list[int]:
    """Serve points drawn in proportion to their cost, each with its best candidate."""
    chosen: list[int] = []
    scores = weights
    for _ in range(k):
        offers = distances[rng.choice(len(scores), p=scores / scores.sum())].copy()
        offers[chosen] = np.inf
        chosen.append(int(offers.argmin()))
        costs = weights * distances[:, chosen].min(axis=1)
        scores = costs if costs.any() else weights
    return chosen


def local_search(
    distances: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Make the best single swap while one helps: a 5-approximation (Theorem 39)."""
    n_points, n_candidates = distances.shape
    if k >= n_candidates:
        return np.arange(n_candidates)
    costs = weights[:, None] * distances
    if k == 1:
        return costs.sum(axis=0).argmin(keepdims=True)
    chosen, points = (np.array(_random_start(distances, weights, k, rng)), np.arange(n_points))
    while True:
        ranking = np.argsort(costs[:, chosen], axis=1, stable=True)
        first, second = (costs[points, chosen[ranking[:, rank]]] for rank in (0, 1))
        if_added = np.minimum(costs, first[:, None])
        if_own_goes = np.minimum(costs, second[:, None]) - if_added
        cells = sparse.csr_array((np.ones(n_points), (ranking[:, 0], points)), (k, n_points))
        after_swap = if_added.sum(axis=0) + cells @ if_own_goes
        leaving, joining = divmod(int(after_swap.argmin()), n_candidates)
        if not after_swap[leaving, joining] < (1 - _MIN_GAIN / k) * first.sum():
            return chosen
        chosen[leaving] = joining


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
    each_point, each_candidate = (sparse.eye_array(n_points), sparse.eye_array(n_candidates))
    served = sparse.kron(each_point, np.ones((1, n_candidates)))
    opened = sparse.kron(np.ones((n_points, 1)), each_candidate)
    no_candidates = sparse.csr_array((n_points, n_candidates))
    program = partial(
        milp,
        np.concatenate([np.zeros(n_candidates), prices]),
        integrality=is_open,
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(is_open[None].astype(float), k, k),
            LinearConstraint(sparse.hstack([no_candidates, served]), 1, 1),
            LinearConstraint(sparse.hstack([-opened, sparse.eye_array(prices.size)]), ub=0),
        ],
        options={"mip_rel_gap": 0, "presolve": False, "time_limit": _EXACT_SECONDS},
    )
    solution = interruptibly(program)
    if not solution.success:
        raise ValueError(
            f"solver='exact' did not finish: {solution.message} Set a smaller "
            "coreset_size, or solver='local_search'."
        )
    return np.flatnonzero(solution.x[:n_candidates] > 0.5)
