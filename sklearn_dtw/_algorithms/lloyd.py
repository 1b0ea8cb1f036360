"""The assign-and-update loop that k-means and (k,l)-median share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from .._engine.aligned_sums import Cluster
from .._engine.collection import Collection
from .._engine.distances import tile_costs
from .._engine.nearest import Nearest, loosened, nearest_centers
from .job import Effort, Job
from .weighted import Weighted


class CenterRule(ABC):
    """An objective and its centre update. A new kind of centre subclasses this."""

    # Rounds over which progress is judged: more than one for a noisy update.
    patience = 1

    def __init__(self, length: int, job: Job) -> None:
        self.length, self.job = length, job

    def losses(self, costs: np.ndarray) -> np.ndarray:
        """Return what each cost adds to the objective."""
        return costs

    @abstractmethod
    def center_of(self, series: np.ndarray) -> np.ndarray:
        """Return a centre that stands for one series."""

    @abstractmethod
    def move(self, clusters: list[Cluster], round_number: int) -> list[np.ndarray]:
        """Return a better centre for each cluster."""


@dataclass(frozen=True)
class Clustering:
    centers: list[np.ndarray]
    labels: np.ndarray
    losses: np.ndarray
    inertia: float
    costs: np.ndarray
    n_iter: int = 0

    def clusters(self, data: Weighted) -> dict[int, Cluster]:
        """Return the clusters that have members, by label."""
        found = {}
        for label, center in enumerate(self.centers):
            rows = np.flatnonzero(self.labels == label)
            if len(rows):
                members, guesses = data.series.take(rows), loosened(self.costs[rows])
                found[label] = Cluster(center, members, data.weights[rows], guesses=guesses)
        return found


def label(
    data: Weighted, centers: list[np.ndarray], rule: CenterRule, last: Clustering | None = None
) -> Clustering:
    """Give each series its nearest centre. The `last` clustering only saves time."""
    job, guess = rule.job, None if last is None else Nearest(last.labels, last.costs)
    packed = Collection.of(centers)
    labels, costs = nearest_centers(data.series, packed, job.metric, job.n_jobs, guess)
    losses = rule.losses(costs)
    return Clustering(centers, labels, losses, data.total(losses), costs)


def assign(
    data: Weighted, centers: list[np.ndarray], rule: CenterRule, last: Clustering | None = None
) -> Clustering:
    """Label the series, and move centres without any to the worst served ones."""
    result = label(data, centers, rule, last)
    tried = np.zeros(len(data), dtype=bool)
    for _ in range(3 * len(centers)):
        sizes = np.bincount(result.labels, minlength=len(centers))
        if sizes.all():
            break
        losses = np.where((sizes[result.labels] > 1) & ~tried, result.losses, 0)
        worst = int(losses.argmax())
        if losses[worst] == 0:
            break
        tried[worst] = True
        center = rule.center_of(data.series[worst])
        alone = data.series.take(slice(worst, worst + 1))
        cost = tile_costs(Collection.of([center]), alone, rule.job.metric)[0]
        if rule.losses(cost)[0] < losses[worst]:
            centers = list(result.centers)
            centers[sizes.argmin()] = center
            result = label(data, centers, rule, result)
    return result


def step(data: Weighted, state: Clustering, rule: CenterRule) -> Clustering:
    """Run one round: move the centres, then assign the series to them."""
    clusters, centers = state.clusters(data), list(state.centers)
    moved = rule.move(list(clusters.values()), state.n_iter)
    for number, center in zip(clusters, moved, strict=True):
        centers[number] = center
    result = replace(assign(data, centers, rule, state), n_iter=state.n_iter + 1)
    rule.job.report(result.inertia)
    return result


def best_of(states: list[Clustering]) -> Clustering:
    """Return the first state of least inertia. Rounding does not decide a tie."""
    least = min(state.inertia for state in states)
    return next(state for state in states if state.inertia <= least * (1 + 1e-12))


def has_settled(costs: list[float], tol: float, patience: int = 1) -> bool:
    """Tell whether the best costs so far have stopped falling by `tol` a round."""
    if len(costs) <= patience:
        return False
    gain = costs[-1 - patience] - costs[-1]
    # A noisy update may yet improve after a round without gain.
    return gain < tol * patience * costs[-1] or (gain <= 0 and patience == 1)


def lloyd(data: Weighted, state: Clustering, rule: CenterRule, effort: Effort) -> Clustering:
    """Run rounds until the inertia settles, and return the best state seen."""
    best, history = state, [state.inertia]
    for _ in range(effort.max_iter):
        state = step(data, state, rule)
        best = best_of([best, state])
        history.append(best.inertia)
        if best.inertia == 0 or has_settled(history, effort.tol, rule.patience):
            break
    return replace(best, n_iter=state.n_iter)
