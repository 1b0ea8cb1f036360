"""DTW k-means: starts are compared on a small sample, and the best one is finished."""

from dataclasses import dataclass, replace

import numpy as np

from ..coresets.sampling import sample_stratified, sensitivities
from ..job import Effort, Job
from ..lloyd import Clustering, assign, best_of, lloyd, step
from ..seeding import plus_plus, random_centers
from ..weighted import Weighted
from .updates import MajorizeMinimize, Scouting, Subgradient

# Rows a cluster on which starts are compared: more for short series, whose rows
# cost less than the calls around them.
_FEWEST_START_ROWS, _MOST_START_ROWS = 16, 128
_START_CELLS = 2**16
# Rows a cluster on which the centres settle before they meet a much larger input.
WORKING_ROWS = 500
_WORKING_ROUNDS = 30


@dataclass(frozen=True)
class KMeansSettings:
    n_clusters: int
    length: int
    mean: str
    init: str | list[np.ndarray]
    effort: Effort


def _sample(data: Weighted, cells: Clustering, size: int, job: Job) -> Weighted:
    bounds = sensitivities(data.weights, cells.labels, cells.losses)
    return data.reweigh(sample_stratified(bounds, cells.labels, cells.losses, size, job.rng))


def _best_start(sample: Weighted, settings: KMeansSettings, job: Job) -> list[np.ndarray]:
    """Seed and run one round, `n_init` times on the same sample."""
    k = settings.n_clusters

    def try_start(own: Job) -> Clustering:
        kind = Scouting if settings.mean == "ssg" else MajorizeMinimize
        rule = kind(settings.length, own)
        if settings.init == "random":
            return step(sample, assign(sample, random_centers(sample, k, rule), rule), rule)
        return step(sample, plus_plus(sample, k, rule, greedy=True), rule)

    cells = job.metric.cells(sample.series.lengths, settings.length).sum()
    starts = job.try_starts(try_start, settings.effort.n_init, 8 * cells * k)
    return best_of(starts).centers


def _converge(
    data: Weighted, centers: list[np.ndarray], settings: KMeansSettings, job: Job
) -> Clustering:
    exact = MajorizeMinimize(settings.length, job)
    rule = Subgradient(settings.length, job) if settings.mean == "ssg" else exact
    state = lloyd(data, assign(data, centers, rule), rule, settings.effort)
    if rule is exact:
        return state
    # One MM step takes out the noise of the last subgradient steps.
    return replace(step(data, state, exact), n_iter=state.n_iter)


def fit_kmeans(data: Weighted, settings: KMeansSettings, job: Job) -> Clustering:
    if not isinstance(settings.init, str):
        return _converge(data, settings.init, settings, job)
    k = settings.n_clusters
    pair_cells = job.metric.cells(data.median_length(), settings.length)
    affordable = _START_CELLS // (k * k * pair_cells * data.series.n_channels)
    n_rows = k * int(min(max(affordable, _FEWEST_START_ROWS), _MOST_START_ROWS))
    if len(data) <= 1.5 * n_rows:
        return _converge(data, _best_start(data, settings, job), settings, job)
    # Sampling by rough cells keeps small, distinct groups that chance would miss.
    cells = plus_plus(data, k, MajorizeMinimize(settings.length, job), greedy=False)
    centers = _best_start(_sample(data, cells, n_rows, job), settings, job)
    if len(data) > 2 * WORKING_ROWS * k:
        sample = _sample(data, cells, WORKING_ROWS * k, job)
        effort = Effort(1, _WORKING_ROUNDS, settings.effort.tol / 4)
        centers = _converge(sample, centers, replace(settings, effort=effort), job).centers
        settings = replace(settings, mean="mm")
    return _converge(data, centers, settings, job)
