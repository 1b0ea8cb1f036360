"""The assign-and-update loop that k-means and (k,l)-median share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from .._engine.averaging import Cluster
from .._engine.collection import Collection
from .._engine.distances import center_costs, nearest_centers, tile_costs
from .._engine.parallel import run
from .job import Effort, Job
from .weighted import Weighted

# Past this many entries, a table of costs takes more memory than it saves time.
_MAX_TABLE_SIZE = 2**23


class CenterRule(ABC):
    """An objective and its centre update. A new kind of centre subclasses this."""

    # Between rounds, a series is compared only with centres whose last known cost
    # was within this factor of its best. None compares it with all of them.
    margin: float | None = None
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
    n_iter: int = 0
    table: np.ndarray | None = None  # last known costs, under a rule with a margin

    def clusters(self, data: Weighted) -> dict[int, Cluster]:
        """Return the clusters that have members, by label."""
        found = {}
        for label, center in enumerate(self.centers):
            rows = np.flatnonzero(self.labels == label)
            if len(rows):
                found[label] = Cluster(center, data.series.take(rows), data.weights[rows])
        return found


def _updated_table(
    series: Collection, centers: Collection, last: np.ndarray, margin: float, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """Return the table with its close entries measured again, and which those are."""
    close, table = last <= margin * last.min(axis=0), last.copy()

    def measure(label: int) -> None:
        rows = np.flatnonzero(close[label])
        if len(rows):
            center = centers.take(slice(label, label + 1))
            table[label, rows] = center_costs(series.take(rows), center, job.metric, 1)[0]

    cells = close.sum() * job.metric.cells(series.lengths[0], centers.lengths[0])
    run(measure, range(len(centers)), job.n_jobs, cells)
    return table, close


def label(
    data: Weighted,
    centers: list[np.ndarray],
    rule: CenterRule,
    last_table: np.ndarray | None = None,
) -> Clustering:
    """Give each series its nearest centre."""
    job, packed, table = rule.job, Collection.of(centers), None
    if rule.margin is None or len(data) * len(centers) > _MAX_TABLE_SIZE:
        labels, costs = nearest_centers(data.series, packed, job.metric, job.n_jobs)
    else:
        if last_table is None:
            fresh = table = center_costs(data.series, packed, job.metric, job.n_jobs)
        else:
            table, close = _updated_table(data.series, packed, last_table, rule.margin, job)
            fresh = np.where(close, table, np.inf)
        labels, costs = fresh.argmin(axis=0), fresh.min(axis=0)
    losses = rule.losses(costs)
    return Clustering(centers, labels, losses, data.total(losses), table=table)


def assign(
    data: Weighted,
    centers: list[np.ndarray],
    rule: CenterRule,
    last_table: np.ndarray | None = None,
) -> Clustering:
    """Label the series, and move centres without any to the worst served ones."""
    result = label(data, centers, rule, last_table)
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
            result = label(data, centers, rule)
    return result


def step(data: Weighted, state: Clustering, rule: CenterRule) -> Clustering:
    """Run one round: move the centres, then assign the series to them."""
    clusters, centers = state.clusters(data), list(state.centers)
    moved = rule.move(list(clusters.values()), state.n_iter)
    for number, center in zip(clusters, moved, strict=True):
        centers[number] = center
    result = replace(assign(data, centers, rule, state.table), n_iter=state.n_iter + 1)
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
