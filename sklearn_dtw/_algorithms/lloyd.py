"""The assign-and-update loop of every fit: in memory, on Dask, and for a single centre."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._engine.aligned_sums import Assigned
from .._engine.collection import Collection
from .._engine.distances import tile_costs
from .._engine.nearest import Nearest, nearest_centers
from .._engine.ordering import label_order
from .._engine.resampling import resampled
from .job import Effort, Job
from .weighted import Weighted

# Speed only: an alignment is fastest if told a cost that it stays within. This covers float32.
_LEEWAY = 1.001


@dataclass(frozen=True)
class Clustering:
    """Centres, and for each series the nearest one with its cost and its loss."""

    data: Weighted
    centers: list[np.ndarray]
    labels: np.ndarray
    costs: np.ndarray
    losses: np.ndarray
    inertia: float
    n_iter: int

    def after(self, n_iter: int) -> Self:
        return replace(self, n_iter=n_iter)

    def members(self) -> Assigned:
        return Assigned(self.data.series, self.labels, self.data.weights, _LEEWAY * self.costs)

    def clusters(self) -> dict[int, np.ndarray]:
        """Return the rows of each cluster that has members, by label."""
        ends = np.bincount(self.labels).cumsum()
        groups = np.split(label_order(self.labels), ends[:-1])
        return {label: rows for label, rows in enumerate(groups) if len(rows)}


class CenterRule(ABC):
    """An objective and its centre update. A new kind of centre subclasses this."""

    # Rounds over which progress is judged: more than one for a noisy update.
    patience = 1
    # Whether costs keep all digits. Labels are exact either way.
    exact_costs = True

    def __init__(self, length: int, job: Job) -> None:
        self.length, self.job = length, job

    def losses(self, costs: np.ndarray) -> np.ndarray:
        """Return what each cost adds to the objective."""
        return costs

    def centers_of(self, series: Collection) -> Collection:
        """Return a centre that stands for each series."""
        return resampled(series, self.length, repeats=True)

    @abstractmethod
    def update(self, state: Clustering) -> list[np.ndarray]:
        """Return better centres. Those without members stay where they are."""

    def label(
        self, data: Weighted, centers: list[np.ndarray], last: Clustering | None = None
    ) -> Clustering:
        """Give each series its nearest centre. The `last` clustering only saves time."""
        job, guess = self.job, None if last is None else Nearest(last.labels, last.costs)
        packed = Collection.of(centers)
        labels, costs = nearest_centers(
            data.series, packed, job.metric, job.n_jobs, guess, self.exact_costs
        )
        losses = self.losses(costs)
        return Clustering(data, centers, labels, costs, losses, data.total(losses), 0)


def assign(
    data: Weighted, centers: list[np.ndarray], rule: CenterRule, last: Clustering | None = None
) -> Clustering:
    """Label the series, and move each centre that got none to the worst served series."""
    state, ceiling = rule.label(data, centers, last), np.inf
    for _ in range(3 * len(centers)):
        sizes = np.bincount(state.labels, minlength=len(centers))
        if sizes.all():
            break
        losses = np.where(sizes[state.labels] > 1, state.losses, 0)
        losses[losses >= ceiling] = 0
        worst = int(losses.argmax())
        if losses[worst] == 0:
            break
        series = state.data.series.take(slice(worst, worst + 1))
        center = rule.centers_of(series)
        if rule.losses(tile_costs(center, series, rule.job.metric)[0])[0] < losses[worst]:
            centers = list(state.centers)
            centers[sizes.argmin()] = center[0]
            state = rule.label(state.data, centers, state)
        else:  # a centre has too few steps to serve this series better, so try the next worst
            ceiling = losses[worst]
    return state


def step(state: Clustering, rule: CenterRule) -> Clustering:
    """Run one round: move the centres, then assign the series to them."""
    moved = assign(state.data, rule.update(state), rule, state)
    rule.job.report(moved.inertia)
    return moved.after(state.n_iter + 1)


def best_of(states: list[Clustering]) -> Clustering:
    """Return the first state of least inertia. Rounding does not decide a tie."""
    least = min(state.inertia for state in states)
    return next(state for state in states if state.inertia <= least * (1 + 1e-12))


def best_fit(
    fit: Callable[[Weighted, Job], Clustering], data: Weighted, n_fits: int, cells: float, job: Job
) -> Clustering:
    """Return the best of several fits, of about `cells` each."""
    return fit(data, job) if n_fits == 1 else best_of(job.map(fit, [data] * n_fits, cells))


def _has_settled(inertias: list[float], tol: float, patience: int) -> bool:
    """Tell whether the best inertias so far have stopped falling by `tol` a round."""
    if len(inertias) <= patience:
        return False
    gain = inertias[-1 - patience] - inertias[-1]
    # A noisy update may yet improve after a round without gain.
    return gain < tol * patience * inertias[-1] or (gain <= 0 and patience == 1)


def lloyd(state: Clustering, rule: CenterRule, effort: Effort) -> Clustering:
    """Run rounds until the inertia settles or `max_iter` is reached; return the best state."""
    best, inertias = state, [state.inertia]
    while state.n_iter < effort.max_iter:
        state = step(state, rule)
        best = best_of([best, state])
        inertias.append(best.inertia)
        if best.inertia == 0 or _has_settled(inertias, effort.tol, rule.patience):
            break
    return best.after(state.n_iter)
