"""Mapping the local algorithms over the chunks of a Dask array, and merging the results.

Dask is imported only once one of its arrays has arrived. Every task has a random
stream of its own, so a task that is run again after a failure gives the same result.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._algorithms.coresets.summaries import Recipe, Summary, join, merge, summarize
from .._algorithms.job import Job
from .._algorithms.lloyd import Clustering, has_settled
from .._algorithms.weighted import Weighted
from .._boundary.dask_arrays import Blocks, like_rows
from .._boundary.parameters import check_some_weight, read_weights
from .._boundary.series import Reader
from .._engine.aligned_sums import AlignedSums, aligned_sums
from .._engine.collection import Collection
from .predictor import Predictor, Tally

_FAN_IN = 8


def _task(function: Callable[..., Any], *constants: Any) -> Any:
    """Delay a function with leading arguments that Dask should not look into."""
    import dask

    return dask.delayed(partial(function, *constants), pure=False)


def _compute(tasks: list[Any]) -> list[Any]:
    import dask

    return list(dask.compute(*tasks))


def _weighted_rows(read: Reader, block: Any, weights: Any, first: int) -> Summary:
    series = read(block, first).series
    return Summary.of(series, read_weights(weights, len(series), first), first)


def _summarize(
    read: Reader, recipe: Recipe, job: Job, block: Any, weights: Any, first: int
) -> Summary:
    series = read(block, first).series
    return summarize(series, read_weights(weights, len(series), first), recipe, job.fresh(), first)


def _merge(recipe: Recipe, job: Job, summaries: list[Summary]) -> Summary:
    return merge(summaries, recipe, job.fresh())


def gather(blocks: Blocks, read: Reader) -> Summary:
    """Fetch the rows of positive weight."""
    summary = join(_compute([_task(_weighted_rows, read)(*part) for part in blocks]))
    check_some_weight(summary.weights)
    return summary


def coreset(blocks: Blocks, read: Reader, recipe: Recipe, job: Job) -> Summary:
    """Build a coreset of each chunk on the workers, and merge them there in a tree."""
    inner, base = recipe.for_merging(), Job(job.metric, job.rng)
    level = [_task(_summarize, read, inner, *base.split(1))(*part) for part in blocks]
    while len(level) > _FAN_IN:
        groups = [level[start : start + _FAN_IN] for start in range(0, len(level), _FAN_IN)]
        level = [_task(_merge, inner, *base.split(1))(group) for group in groups]
    (summary,) = _compute([_task(_merge, recipe, *base.split(1))(level)])
    check_some_weight(summary.weights)
    return summary


def _visit(
    predictor: Predictor, pulling: bool, block: Any, weights: Any, first: int
) -> tuple[Tally, dict[int, AlignedSums]]:
    """Assign one chunk and, if pulling, align its series to their centres."""
    data, centers = predictor.read(block, first), predictor.centers
    weights = read_weights(weights, len(data), first)
    labels, losses = predictor.nearest(data)
    tally = Tally.of(labels, losses, weights, len(centers.shapes), first)
    if not pulling:
        return tally, {}
    series = data.series
    if len(data.gappy):
        series = replace(series, values=series.values.copy(), observed=series.values)
        centers.fill_into(series.values, data.series.take(data.gappy), labels[data.gappy])
    state = Clustering(list(centers.shapes), labels, losses, tally.inertia, costs=losses)
    clusters = state.clusters(Weighted(series, weights))
    pulls = aligned_sums(list(clusters.values()), centers.metric, 1)
    slim = [pull._replace(costs=np.empty(0)) for pull in pulls]  # for the network
    return tally, dict(zip(clusters, slim, strict=True))


def settle(
    blocks: Blocks, predictor: Predictor, n_passes: int, tol: float, job: Job
) -> tuple[Predictor, Tally, int]:
    """Run up to `n_passes` exact MM rounds, and tally all rows under the last centres."""
    centers = replace(predictor.centers, n_jobs=1)
    costs: list[float] = []
    while True:
        predictor = replace(predictor, centers=centers)
        visit = _task(_visit, predictor, len(costs) < n_passes)
        tallies, pulls = zip(*_compute([visit(*part) for part in blocks]), strict=True)
        tally = Tally.join(list(tallies))
        costs.append(tally.inertia)
        job.report(tally.inertia)
        if len(costs) > n_passes or has_settled(costs, tol):
            return predictor, tally, len(costs) - 1
        moved = list(centers.shapes)
        for label, center in enumerate(moved):
            if parts := [found[label] for found in pulls if label in found]:
                moved[label] = AlignedSums.join(parts).mean(center)
        centers = replace(centers, shapes=Collection.of(moved))


def _apply(method: Callable[..., Any], predictor: Predictor, block: Any, first: int) -> Any:
    return method(predictor, predictor.read(block, first))


def map_rows(
    method: Callable[..., Any], predictor: Predictor, X: Any, shape: Any, dtype: Any
) -> Any:
    """Return a lazy array of a method's results, which have `shape` or the rows' own."""
    import dask.array

    blocks = Blocks.of(X, None)
    predictor = replace(predictor, centers=replace(predictor.centers, n_jobs=1))
    apply = _task(_apply, method, predictor)
    shape = X.shape[1:] if shape is None else shape
    parts = [
        dask.array.from_delayed(apply(block, first), (size, *shape), dtype)
        for (block, _, first), size in zip(blocks, blocks.series.chunks[0], strict=True)
    ]
    return dask.array.concatenate(parts)


def weighted_sum(values: Any, sample_weight: Any) -> float:
    weights = like_rows(sample_weight, values)
    checked = weights.map_blocks(lambda part: read_weights(part, len(part)), dtype=float)
    return float((values * checked).sum().compute())


def multipliers_of(summary: Summary, blocks: Blocks) -> Any:
    """Return a lazy multiplier for each row, which turns its weight into the summary's."""
    rows, targets = summary.rows, summary.weights

    def spread(weights: np.ndarray, block_info: Any) -> np.ndarray:
        start, stop = block_info[0]["array-location"][0]
        inside, out = (start <= rows) & (rows < stop), np.zeros(len(weights))
        out[rows[inside] - start] = targets[inside] / weights[rows[inside] - start]
        return out

    return blocks.weights.map_blocks(spread, dtype=float, meta=np.empty(0))
