"""(k,l)-median: Algorithm 2 of Conradi et al., then refinement."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..._engine.distances import center_costs
from ..._engine.klmedian.closure import closure
from ..._engine.limits import check_closure
from ..._engine.pairwise import pairwise_distances
from ..coresets.construction import median_coreset
from ..job import Effort, Job
from ..lloyd import Clustering, assign, best_of, label, lloyd
from ..weighted import Weighted
from .bicriteria import FEWER_CLUSTERS, MAX_CLOSURE
from .solvers import check_exact_size, exact_search, local_search
from .update import Median

# About what refining costs for each step of a series, in table cells.
_CELLS_PER_STEP = 1000
# Later starts weigh series by random numbers to this power, which favours a few.
_SHAKE = 2
# Finishing every start would take 1.6 times as long, for 0.1% less cost.
_FINALISTS = 2


@dataclass(frozen=True)
class KLMedianSettings:
    n_clusters: int
    length: int
    coreset_size: int
    solver: str
    refine: bool
    effort: Effort


def coreset_solver(
    coreset: Weighted, k: int, solver: str, rule: Median
) -> Callable[[Job], list[np.ndarray]]:
    """Return a function that picks k simplified members: the end of Algorithm 2."""
    metric, n_jobs = rule.job.metric, rule.job.n_jobs
    if solver == "local_search":
        coreset = median_coreset(coreset, k, max(MAX_CLOSURE, 4 * k), rule)
        simple, search = rule.simplified(coreset.series), local_search
        distances = closure(pairwise_distances(simple, None, metric, 1))
    else:
        simple, search = rule.simplified(coreset.series), exact_search
        distances = rule.losses(center_costs(coreset.series, simple, metric, n_jobs).T)

    def solve(job: Job) -> list[np.ndarray]:
        weights = coreset.weights
        if job.number:  # on equal weights, all starts would find the same centres
            weights = weights * (job.rng.exponential(size=len(weights)) ** _SHAKE)
        return [simple[row].copy() for row in np.resize(search(distances, weights, k, job.rng), k)]

    return solve


def _refine(
    data: Weighted, centers: list[np.ndarray], settings: KLMedianSettings, job: Job
) -> Clustering:
    rule = Median(settings.length, job)
    if not settings.refine:
        return replace(label(data, centers, rule), n_iter=1)
    return lloyd(data, assign(data, centers, rule), rule, settings.effort)


def _work(data: Weighted) -> float:
    return _CELLS_PER_STEP * data.series.lengths.sum()


def _finish(
    data: Weighted, starts: list[Clustering], settings: KLMedianSettings, job: Job
) -> Clustering:
    """Refine the most promising starts to the end, and return the best."""
    finalists = []
    for _ in range(min(_FINALISTS, len(starts))):
        finalists.append(best_of(starts))
        starts = [start for start in starts if start is not finalists[-1]]

    def finish(own: Job) -> Clustering:
        start = finalists[own.number]
        rest = settings.effort._replace(max_iter=settings.effort.max_iter - start.n_iter)
        return lloyd(data, start, Median(settings.length, own), rest)

    return best_of(job.try_starts(finish, len(finalists), _work(data)))


def fit_klmedian(data: Weighted, settings: KLMedianSettings, job: Job) -> Clustering:
    k, exact = settings.n_clusters, settings.solver == "exact"
    if exact:
        check_exact_size(min(len(data), settings.coreset_size))
    check_closure(min(len(data), settings.coreset_size, 4 * k), FEWER_CLUSTERS)
    rule = Median(settings.length, job)
    coreset = median_coreset(data, k, settings.coreset_size, rule)
    solve = coreset_solver(coreset, k, settings.solver, rule)

    trial = replace(settings, effort=settings.effort.rough())
    n_starts = 1 if exact else settings.effort.n_init
    starts = job.try_starts(
        lambda own: _refine(coreset, solve(own), trial, own), n_starts, _work(coreset)
    )
    best = _finish(coreset, starts, settings, job) if settings.refine else best_of(starts)
    return best if coreset is data else _refine(data, best.centers, settings, job)
