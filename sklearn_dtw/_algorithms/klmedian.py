"""(k,l)-median: Algorithm 2 of Conradi et al., then refinement."""

from dataclasses import dataclass, replace

import numpy as np

from .._engine.pairwise import pairwise_distances
from .._engine.parallel import run
from .bicriteria import MAX_CLOSURE
from .closure import closure
from .coreset import median_coreset
from .job import Job
from .lloyd import Clustering, assign, label, lloyd
from .medians import Median
from .solvers import check_exact_size, exact_search, local_search
from .weighted import Weighted


@dataclass(frozen=True)
class KLMedianSettings:
    n_clusters: int
    length: int
    coreset_size: int
    solver: str
    refine: bool
    n_init: int
    max_iter: int
    tol: float


def solve_coreset(coreset: Weighted, k: int, solver: str, rule: Median) -> list[np.ndarray]:
    """Return k simplified members of a coreset: the last three lines of Algorithm 2."""
    job = rule.job
    if solver == "exact":
        simple = rule.simplified(coreset.series)
        distances = pairwise_distances(coreset.series, simple, job.metric, 1)
        chosen = exact_search(distances, coreset.weights, k)
    else:
        coreset = median_coreset(coreset, k, max(MAX_CLOSURE, 4 * k), rule)
        simple = rule.simplified(coreset.series)
        metric = closure(pairwise_distances(simple, None, job.metric, 1))
        chosen = local_search(metric, coreset.weights, k, job.rng)
    return [simple[row].copy() for row in np.resize(chosen, k)]


def converge(
    data: Weighted, centers: list[np.ndarray], settings: KLMedianSettings, job: Job
) -> Clustering:
    rule = Median(settings.length, job)
    if not settings.refine:
        return replace(label(data, centers, rule), n_iter=1)
    return lloyd(data, assign(data, centers, rule), rule, settings.max_iter, settings.tol)


def fit_klmedian(data: Weighted, settings: KLMedianSettings, job: Job) -> Clustering:
    k, exact = settings.n_clusters, settings.solver == "exact"
    if exact:
        check_exact_size(min(len(data), settings.coreset_size))
    coreset = median_coreset(data, k, settings.coreset_size, Median(settings.length, job))

    def try_start(own: Job) -> Clustering:
        centers = solve_coreset(coreset, k, settings.solver, Median(settings.length, own))
        return converge(coreset, centers, settings, own)

    starts = run(try_start, job.split(1 if exact else settings.n_init), job.n_jobs)
    best = min(starts, key=lambda start: start.inertia)
    return best if coreset is data else converge(data, best.centers, settings, job)
