"""Coresets that remember their rows, and that merge: a coreset of coresets is one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import interpolated
from ..job import Job
from ..klmedian.bicriteria import k_median
from ..klmedian.fit import solve_on_closure
from ..klmedian.length import default_center_length
from ..klmedian.update import ShortMedian
from ..weighted import Weighted, canonical
from .construction import sensitivity_bounds
from .sampling import sample_independently, sample_stratified

# Coresets that will be merged again are this many times the final size, so that
# the errors of all levels add up to little.
_OVERSIZE = 4
# With fewer draws than this for each of Algorithm 1's centres, k better ones pay.
_FEWEST_DRAWS_PER_CENTER = 2


class Recipe(NamedTuple):
    n_clusters: int
    length: int | None
    size: int
    objective: str
    sampling: str

    def for_merging(self) -> Recipe:
        return self._replace(size=_OVERSIZE * self.size)


class Summary(NamedTuple):
    """Weighted series that lie end to end, and the row that each came from."""

    values: np.ndarray
    lengths: np.ndarray
    weights: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, series: Collection, weights: np.ndarray, first_row: int) -> Summary:
        """Copy out the rows of positive weight."""
        rows = np.flatnonzero(weights)
        kept = series.take(rows).compact()
        return cls(kept.values, kept.lengths, weights[rows], rows + first_row)

    @property
    def series(self) -> Collection:
        return Collection.end_to_end(self.values, np.array(self.lengths))


def center_length_for(summary: Summary) -> int:
    """Return the default centre length of the series that a summary stands for; 0 for none."""
    if len(summary.rows) == 0:
        return 0
    return default_center_length(canonical(interpolated(summary.series), summary.weights)[0])


def _sample(data: Weighted, recipe: Recipe, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """Return the multipliers and the sensitivity bounds of distinct series."""
    if len(data.series.with_gaps()):
        data = Weighted(interpolated(data.series), data.weights)
    k = recipe.n_clusters
    rule = ShortMedian(recipe.length or default_center_length(data), job)
    rough = k_median(data, k, rule)
    job.report(rough.inertia)
    if recipe.size < min(_FEWEST_DRAWS_PER_CENTER * 4 * k, len(data)):
        # Corollary 42: Algorithm 2's centres give a smaller total sensitivity.
        bounds = sensitivity_bounds(rough, rule, "median")
        first = sample_stratified(bounds, rough.labels, rough.losses, 32 * k, job.rng)
        (centers,) = solve_on_closure(data.reweigh(first), k, 1, rule)
        rough = rule.label(data, centers)
        job.report(rough.inertia)
    bounds = sensitivity_bounds(rough, rule, recipe.objective)
    if recipe.sampling == "independent" and recipe.size < len(data):
        return sample_independently(bounds, recipe.size, job.rng), bounds
    return sample_stratified(bounds, rough.labels, rough.losses, recipe.size, job.rng), bounds


def draw_coreset(
    series: Collection, weights: np.ndarray, recipe: Recipe, job: Job, first_row: int = 0
) -> tuple[Summary, np.ndarray, np.ndarray]:
    """Return the coreset, and each row's multiplier and sensitivity."""
    data, places = canonical(series, weights)
    multipliers, bounds = _sample(data, recipe, job)
    kept = np.flatnonzero(places >= 0)
    # Equal series share one multiplier, and the first stands for all in the summary.
    firsts = np.full(len(data), len(series))
    np.minimum.at(firsts, places[kept], kept)
    merged = np.zeros(len(series))
    merged[firsts] = multipliers * data.weights
    sensitivities = np.append(bounds / data.weights, 0)[places] * weights
    return Summary.of(series, merged, first_row), np.append(multipliers, 0)[places], sensitivities


def summarize(
    series: Collection, weights: np.ndarray, recipe: Recipe, job: Job, first_row: int = 0
) -> Summary:
    if np.count_nonzero(weights) <= recipe.size:
        return Summary.of(series, weights, first_row)
    return draw_coreset(series, weights, recipe, job, first_row)[0]


def join(summaries: Sequence[Summary]) -> Summary:
    return Summary(*map(np.concatenate, zip(*summaries, strict=True)))


def merge(summaries: Sequence[Summary], recipe: Recipe, job: Job) -> Summary:
    union = join(summaries)
    reduced = summarize(union.series, union.weights, recipe, job)
    return reduced._replace(rows=union.rows[reduced.rows])


def push(
    levels: dict[int, Summary], batch: Summary, recipe: Recipe, job: Job
) -> dict[int, Summary]:
    """Add a batch as a binary counter adds one: two full summaries carry to a level up."""
    levels, level = dict(levels), 0
    while level in levels:
        pair = [levels.pop(level), batch]
        if sum(len(summary.rows) for summary in pair) < 2 * recipe.size and level == 0:
            batch = join(pair)
            break
        batch, level = merge(pair, recipe, job), level + 1
    return levels | {level: batch}
