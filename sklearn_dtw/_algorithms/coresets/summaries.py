"""Coresets that remember their rows, and that merge: a coreset of coresets is one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import interpolated
from ..._engine.nearest import nearest_centers
from ..job import Job
from ..klmedian.fit import coreset_solver
from ..klmedian.update import Median
from ..weighted import Weighted, canonical
from .construction import Cells, default_center_length, rough_cells

# Coresets that will be merged again are this many times the final size, so that
# the errors of all levels add up to little.
_OVERSIZE = 4
# With fewer draws than this for each of Algorithm 1's cells, k better cells pay.
_FEWEST_DRAWS_PER_CELL = 2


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


@dataclass(frozen=True)
class Draw:
    multipliers: np.ndarray
    sensitivities: np.ndarray
    summary: Summary


def _sample(data: Weighted, recipe: Recipe, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """Return the multipliers and the sensitivity bounds of distinct series."""
    if len(data.series.with_gaps()):
        data = Weighted(interpolated(data.series), data.weights)
    k = recipe.n_clusters
    rule = Median(recipe.length or default_center_length(data.median_length()), job)
    cells = rough_cells(data, k, rule)
    job.report(data.total(cells.distances))
    if recipe.size < min(_FEWEST_DRAWS_PER_CELL * 4 * k, len(data)):
        # Corollary 42: Algorithm 2's centres give a smaller total sensitivity.
        first = cells.draw(cells.bounds(data, rule, "median"), 32 * k, rule)
        centers = coreset_solver(data.reweigh(first), k, "local_search", rule)(job)
        labels, costs = nearest_centers(data.series, Collection.of(centers), job.metric, job.n_jobs)
        cells = Cells(labels, rule.losses(costs))
        job.report(data.total(cells.distances))
    bounds = cells.bounds(data, rule, recipe.objective)
    return cells.draw(bounds, recipe.size, rule, recipe.sampling), bounds


def draw_coreset(
    series: Collection, weights: np.ndarray, recipe: Recipe, job: Job, first_row: int = 0
) -> Draw:
    data, places = canonical(series, weights)
    multipliers, bounds = _sample(data, recipe, job)
    kept = np.flatnonzero(places >= 0)
    # Equal series share one multiplier, and the first stands for all in the summary.
    _, firsts = np.unique(places[kept], return_index=True)
    merged = np.zeros(len(series))
    merged[kept[firsts]] = multipliers * data.weights
    return Draw(
        np.append(multipliers, 0)[places],
        np.append(bounds / data.weights, 0)[places] * weights,
        Summary.of(series, merged, first_row),
    )


def summarize(
    series: Collection, weights: np.ndarray, recipe: Recipe, job: Job, first_row: int = 0
) -> Summary:
    if np.count_nonzero(weights) <= recipe.size:
        return Summary.of(series, weights, first_row)
    return draw_coreset(series, weights, recipe, job, first_row).summary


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
