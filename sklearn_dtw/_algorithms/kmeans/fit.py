"""DTW k-means: starts are compared on a small sample, and the best one is finished."""

from dataclasses import dataclass

from ..._engine.collection import Collection
from ..._engine.limits import check_alignments
from ..._engine.metric import Metric
from ..._engine.resampling import resampled
from ..._warnings import warn
from ..coresets.sampling import sample_stratified, sensitivities
from ..job import Effort, Job
from ..lloyd import CenterRule, Clustering, assign, best_fit, best_of, lloyd, step
from ..method import Method
from ..seeding import at_random, plus_plus
from ..swaps import swap_centers
from ..weighted import Weighted
from .spare_steps import SubgradientWithSpareSteps
from .updates import (
    MajorizeMinimize,
    QuickMajorizeMinimize,
    RoughMajorizeMinimize,
    Subgradient,
    default_mean_length,
    trial_rates,
)

# All constants here change results.
# Starts that one fit compares. With swaps to follow, more gain under 0.5%.
STARTS = 2
# With more clusters, luck evens out within one start, and seeding is half of the work.
_MOST_CLUSTERS_TO_COMPARE = 40
# Rows a cluster on which starts are compared. Short series get more, up to this many
# cells, since their rows cost less than the calls around them.
_FEWEST_START_ROWS, _MOST_START_ROWS, _START_CELLS = 16, 128, 2**16
# Rows a cluster, and the most rounds, in which centres settle before a much larger input.
WORKING_ROWS, _WORKING_ROUNDS = 500, 30

# Speed only: about how often a start or a fit compares each series with each centre.
_ROUNDS = 8


def _sample(rough: Clustering, size: int, job: Job) -> Weighted:
    """Draw by sensitivity, which keeps small, distinct groups that chance would miss."""
    bounds = sensitivities(rough.data.weights, rough.labels, rough.losses)
    return rough.data.reweigh(sample_stratified(bounds, rough.labels, rough.losses, size, job.rng))


@dataclass(frozen=True)
class KMeans(Method):
    squared = True

    mean: str
    init: str | Collection

    def length(self, data: Weighted, metric: Metric) -> int:
        if isinstance(self.init, str):
            return self.center_length or default_mean_length(data, metric)
        return self.center_length or int(self.init.lengths.max())

    def check(self, data: Weighted, metric: Metric) -> None:
        length, usual = self.length(data, metric), data.median_length()
        check_alignments(data.series.lengths, length, metric)
        if not isinstance(self.init, str) and self.init.n_channels != data.series.n_channels:
            counts = self.init.n_channels, data.series.n_channels
            raise ValueError("init has {} channel(s), but X has {}.".format(*counts))
        radius, difference = metric.radius_for(max(length, usual)), abs(length - usual)
        if self.center_length and radius is not None and difference > max(2 * radius, usual / 4):
            warn(
                f"center_length={length} voids the window: for series of {usual} steps, "
                f"a band of radius {radius} widens by the difference of {difference}."
            )

    def fit(self, data: Weighted, job: Job) -> Clustering:
        length = self.length(data, job.metric)
        if isinstance(self.init, str):
            cells = _ROUNDS * self.n_clusters * job.metric.cells(data.series.lengths, length).sum()
            return best_fit(self._fit_once, data, self.effort.n_fits, cells, job)
        # Given centres are improved where they stand, so that their labels keep their meaning.
        given = resampled(self.init, self.center_length or self.init.lengths, repeats=True)
        rule = _rule(self.mean, length, job)
        return _polished(lloyd(assign(data, list(given), rule), rule, self.effort), rule)

    def _fit_once(self, data: Weighted, job: Job) -> Clustering:
        k, length = self.n_clusters, self.length(data, job.metric)
        rule = _rule(self.mean, length, job)
        cells = job.metric.cells(data.median_length(), length) * data.series.n_channels
        n_rows = k * min(max(_START_CELLS // (k * k * cells), _FEWEST_START_ROWS), _MOST_START_ROWS)
        if len(data) <= 1.5 * n_rows:
            return _converge(self._best_start(data, length, job).after(0), rule, self.effort)
        rough = plus_plus(data, k, RoughMajorizeMinimize(length, job), greedy=False)
        centers = self._best_start(_sample(rough, int(n_rows), job), length, job).centers
        if len(data) <= 2 * WORKING_ROWS * k:
            return _converge(assign(data, centers, rule), rule, self.effort)
        start = assign(_sample(rough, WORKING_ROWS * k, job), centers, rule)
        settled = _converge(start, rule, Effort(1, _WORKING_ROUNDS, self.effort.tol / 4))
        last = QuickMajorizeMinimize(length, job) if self.mean == "ssg" else rule
        return lloyd(assign(data, settled.centers, last), last, self.effort)

    def _best_start(self, sample: Weighted, length: int, job: Job) -> Clustering:
        cells = _ROUNDS * self.n_clusters * job.metric.cells(sample.series.lengths, length).sum()
        n_starts = self.effort.n_starts if self.n_clusters <= _MOST_CLUSTERS_TO_COMPARE else 1
        return best_of(job.map(self._start, [(sample, length)] * n_starts, cells))

    def _start(self, task: tuple[Weighted, int], job: Job) -> Clustering:
        """Seed the centres, and run one short round."""
        sample, length = task
        is_ssg = self.mean == "ssg"
        rule = Subgradient(length, job, trial_rates) if is_ssg else MajorizeMinimize(length, job)
        if self.init == "random":
            return step(at_random(sample, self.n_clusters, rule), rule)
        return step(plus_plus(sample, self.n_clusters, rule, greedy=True), rule)


def _rule(mean: str, length: int, job: Job) -> CenterRule:
    return (SubgradientWithSpareSteps if mean == "ssg" else MajorizeMinimize)(length, job)


def _polished(state: Clustering, rule: CenterRule) -> Clustering:
    """Take out the noise of the last subgradient steps with one MM step."""
    if not isinstance(rule, Subgradient):
        return state
    return step(state, QuickMajorizeMinimize(rule.length, rule.job)).after(state.n_iter)


def _converge(start: Clustering, rule: CenterRule, effort: Effort) -> Clustering:
    steady = RoughMajorizeMinimize(rule.length, rule.job)
    return _polished(swap_centers(lloyd(start, rule, effort), rule, effort, steady), rule)
