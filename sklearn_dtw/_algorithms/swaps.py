"""Escaping a local optimum, in which two centres share one group and another serves two.

No round mends that, since a centre would have to cross the groups in between. So the
least useful centre is removed, and a badly served cluster is split in its place.
"""

import numpy as np

from .._engine.collection import Collection
from .._engine.distances import listed_costs
from .._engine.pairwise import pairwise_distances
from .job import Effort
from .lloyd import CenterRule, Clustering, assign, lloyd, step
from .seeding import plus_plus
from .weighted import Weighted, draw_from_each, weighted_sample

# All constants here change results. The estimates only propose swaps, so they may be rough.
# Members, and nearby centres, from which the price of removing a centre is estimated.
_PRICE_ROWS, _PRICE_RIVALS = 8, 2
# The centre that takes over the members will move towards them, which halves the price.
_PRICE_SHARE = 0.5
# Members from which the gain of splitting a cluster is estimated, for each cluster and at most.
# Among many clusters a split is cheap beside a round, and so can be made more carefully.
_SPLIT_ROWS, _MOST_SPLIT_ROWS = 8, 96
_SPLIT_ROUNDS = 2
# In heavy noise, a split may miss the two groups that are there. So the worst served cluster
# gets another attempt for every so many clusters, up to a limit.
_CLUSTERS_PER_RETRY, _MOST_RETRIES = 5, 4
# The search ends after this many other splits that do not pay, and one more for ten clusters.
_PATIENCE = 2


def _removal_prices(state: Clustering, rule: CenterRule) -> tuple[np.ndarray, np.ndarray]:
    """Estimate what removing each centre would add to the inertia, and name its nearest other."""
    data, job, centers = state.data, rule.job, Collection.of(state.centers)
    between = pairwise_distances(centers, None, job.metric, job.n_jobs)
    np.fill_diagonal(between, np.inf)
    rivals = np.argsort(between, axis=1, stable=True)[:, :_PRICE_RIVALS]
    sizes = np.bincount(state.labels, data.weights, len(centers))
    rows = draw_from_each(state.labels, data.weights, _PRICE_ROWS * (sizes > 0), job.rng)
    labels, members = state.labels[rows], data.series.take(rows)
    costs = np.full(len(rows), np.inf)
    for rival in rivals[labels].T:
        found = listed_costs(centers.take(rival), members, job.metric, job.n_jobs, costs)
        costs = np.minimum(costs, found)
    rises = rule.losses(costs) - state.losses[rows]
    return sizes * np.bincount(labels, rises, len(centers)) / _PRICE_ROWS, rivals[:, 0]


def _split(state: Clustering, label: int, rule: CenterRule) -> tuple[list[np.ndarray], float]:
    """Return two centres for one cluster, and an estimate of how far they lower the inertia."""
    rows = np.flatnonzero(state.labels == label)
    count = min(_SPLIT_ROWS * len(state.centers), _MOST_SPLIT_ROWS)
    drawn, weights = weighted_sample(state.data.weights[rows], count, rule.job.rng)
    rows = rows[drawn]
    members = Weighted(state.data.series.take(rows), weights)
    halves = plus_plus(members, 2, rule, greedy=True)
    for _ in range(_SPLIT_ROUNDS):
        halves = rule.label(members, rule.update(halves), halves)
    return halves.centers, members.total(state.losses[rows]) - halves.inertia


def _worst_served_first(state: Clustering, totals: np.ndarray) -> list[int]:
    """Order the clusters by their total loss and by their mean loss, taking from each in turn."""
    weights, k = state.data.weights, len(state.centers)
    labels = np.flatnonzero((totals > 0) & (np.bincount(state.labels, minlength=k) > 1))
    means = totals[labels] / np.bincount(state.labels, weights, k)[labels]
    rankings = [labels[np.argsort(-loss, stable=True)] for loss in (totals[labels], means)]
    return list(dict.fromkeys(np.column_stack(rankings).ravel().tolist()))


def _swapped_centers(state: Clustering, rule: CenterRule) -> list[np.ndarray] | None:
    """Return the centres after all swaps that promise a gain, or None if there is none."""
    prices, nearest = _removal_prices(state, rule)
    totals = np.bincount(state.labels, state.data.weights * state.losses, len(prices))
    centers, order = list(state.centers), _worst_served_first(state, totals)
    retries = order[:1] * min(len(centers) // _CLUSTERS_PER_RETRY, _MOST_RETRIES)
    patience = _PATIENCE + len(retries) + len(centers) // 10
    moved: set[int] = set()
    for label in retries + order:
        if label in moved:
            continue
        offers = np.where(np.arange(len(prices)) == label, np.inf, prices)
        leaving = int(offers.argmin())
        if patience == 0 or offers[leaving] == np.inf:
            break
        price = _PRICE_SHARE * offers[leaving]
        # No split gains more than the cluster's whole loss.
        halves, gain = _split(state, label, rule) if totals[label] > price else ([], 0.0)
        if gain <= price:
            patience -= 1
            continue
        centers[label], centers[leaving] = halves
        moved |= {label, leaving}
        # The centre that takes over the members is needed now, whatever its price was.
        prices[[label, leaving, nearest[leaving]]] = prices[nearest == leaving] = np.inf
    return centers if moved else None


def swap_centers(
    state: Clustering, rule: CenterRule, effort: Effort, steady: CenterRule | None = None
) -> Clustering:
    """Swap the centres of a settled state, and settle it again, for as long as that pays.

    If the rule is noisy, a `steady` one takes its place in the estimates.
    """
    while len(state.centers) > 2 and state.n_iter < effort.max_iter:
        if (centers := _swapped_centers(state, steady or rule)) is None:
            break
        trial = step(assign(state.data, centers, rule, state).after(state.n_iter), rule)
        if trial.inertia >= state.inertia * (1 - effort.tol / len(centers)):
            break
        state = lloyd(trial, rule, effort)
    return state
