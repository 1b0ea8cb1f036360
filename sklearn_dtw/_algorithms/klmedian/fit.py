"""(k,l)-median: Algorithm 2 of Conradi et al., then refinement."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..._engine.collection import Collection
from ..._engine.distances import center_costs
from ..._engine.klmedian.closure import closure
from ..._engine.limits import check_alignments, check_closure
from ..._engine.metric import Metric
from ..._engine.pairwise import pairwise_distances
from ..coresets.construction import median_coreset
from ..job import Effort, Job
from ..lloyd import Clustering, assign, best_fit, best_of, lloyd
from ..method import Method
from ..swaps import swap_centers
from ..weighted import Weighted
from .bicriteria import FEWER_CLUSTERS, MAX_CLOSURE
from .length import default_center_length
from .solvers import check_exact_size, exact_search, local_search
from .update import ShortMedian

# These constants change results.
# Starts that one fit compares after two rounds.
STARTS = 8
# Later starts weigh series by random numbers to this power, which favours a few.
_SHAKE = 2
# Starts that are finished. Finishing all would take 1.6 times as long, for 0.1% less cost.
_FINALISTS = 2

# Speed only: about what refining costs for each step of a series, in table cells.
_CELLS_PER_STEP = 1000


@dataclass(frozen=True)
class KLMedian(Method):
    squared = False

    coreset_size: int
    solver: str
    refine: bool

    def length(self, data: Weighted) -> int:
        return self.center_length or default_center_length(data)

    def check(self, data: Weighted, metric: Metric) -> None:
        lengths, size = data.series.lengths, min(len(data), self.coreset_size)
        check_alignments(lengths, min(self.length(data), int(lengths.max())), metric)
        check_closure(min(size, 4 * self.n_clusters), FEWER_CLUSTERS)
        if self.solver == "exact":
            check_exact_size(size)

    def fit(self, data: Weighted, job: Job) -> Clustering:
        fit, cells = partial(fit_klmedian, self, self.length(data)), _cells(data)
        return best_fit(fit, data, self.effort.n_fits, self.effort.n_starts * cells, job)


def _cells(data: Weighted) -> float:
    return _CELLS_PER_STEP * data.series.lengths.sum()


def fit_klmedian(method: KLMedian, length: int, data: Weighted, job: Job) -> Clustering:
    """Algorithm 2: build a coreset, simplify it, solve k-median on that, and then refine."""
    k, effort, rule = method.n_clusters, method.effort, ShortMedian(length, job)
    coreset = median_coreset(data, k, method.coreset_size, rule)
    if method.solver == "exact":
        solutions = [solve_exactly(coreset, k, rule)]
    else:
        solutions = solve_on_closure(coreset, k, effort.n_starts, rule)
    if not method.refine:
        best = best_of([rule.label(coreset, centers) for centers in solutions])
        return rule.label(data, best.centers).after(1)
    best = swap_centers(_refine_best(coreset, solutions, effort, rule), rule, effort)
    return best if coreset is data else lloyd(assign(data, best.centers, rule), rule, effort)


def _chosen(simple: Collection, rows: np.ndarray, k: int) -> list[np.ndarray]:
    return [simple[row].copy() for row in np.resize(rows, k)]  # too few series are repeated


def solve_exactly(coreset: Weighted, k: int, rule: ShortMedian) -> list[np.ndarray]:
    """Return the k simplified series that serve the coreset best under the true distance."""
    simple, job = rule.centers_of(coreset.series), rule.job
    distances = rule.losses(center_costs(coreset.series, simple, job.metric, job.n_jobs).T)
    return _chosen(simple, exact_search(distances, coreset.weights, k, job.rng), k)


def solve_on_closure(
    coreset: Weighted, k: int, n_solutions: int, rule: ShortMedian
) -> list[list[np.ndarray]]:
    """Return several choices of k simplified series, by local search on their closure."""
    job, coreset = rule.job, median_coreset(coreset, k, max(MAX_CLOSURE, 4 * k), rule)
    simple = rule.centers_of(coreset.series)
    distances = closure(pairwise_distances(simple, None, job.metric, job.n_jobs))
    # On the same weights, every search would find the same centres.
    factors = job.rng.exponential(size=(n_solutions, len(coreset))) ** _SHAKE
    factors[0] = 1
    return [
        _chosen(simple, local_search(distances, weights, k, job.rng), k)
        for weights in coreset.weights * factors
    ]


def _try(
    data: Weighted, length: int, effort: Effort, centers: list[np.ndarray], job: Job
) -> Clustering:
    rule = ShortMedian(length, job)
    rule.exact_costs = False  # these only rank the starts
    return lloyd(assign(data, centers, rule), rule, effort.brief())


def _finish(length: int, effort: Effort, start: Clustering, job: Job) -> Clustering:
    rule = ShortMedian(length, job)
    return lloyd(rule.label(start.data, start.centers, start).after(start.n_iter), rule, effort)


def _refine_best(
    data: Weighted, solutions: list[list[np.ndarray]], effort: Effort, rule: ShortMedian
) -> Clustering:
    """Refine all solutions briefly and the most promising to the end, and return the best."""
    cells, finalists = _cells(data), []
    starts = rule.job.map(partial(_try, data, rule.length, effort), solutions, cells)
    for _ in range(min(_FINALISTS, len(starts))):
        finalists.append(best_of(starts))
        starts = [start for start in starts if start is not finalists[-1]]
    return best_of(rule.job.map(partial(_finish, rule.length, effort), finalists, cells))
