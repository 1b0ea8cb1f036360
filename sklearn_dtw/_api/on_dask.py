"""Coresets and predictions over the chunks of a Dask array.

Dask is imported only once one of its arrays has arrived. Every task has a random
stream of its own, so a task that is run again after a failure gives the same result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._algorithms.coresets.summaries import Recipe, Summary, join, merge, summarize
from .._algorithms.job import Job
from .._boundary.dask_arrays import Chunks, boxed, like_rows
from .._boundary.parameters import check_some_weight, read_weights
from .._boundary.series import Reader
from .._engine.metric import Metric
from .predictor import Predictor

_FAN_IN = 8  # coresets that one task merges


def _weighted_rows(read: Reader, chunk: Any, weights: Any, first: int) -> Summary:
    series = read(chunk, first).series
    return Summary.of(series, read_weights(weights, len(series), first), first)


def gather(chunks: Chunks, read: Reader) -> Summary:
    """Fetch the rows of positive weight."""
    summary = join(chunks.map(partial(_weighted_rows, read)).compute())
    check_some_weight(summary.weights)
    return summary


def _summarize(
    read: Reader, recipe: Recipe, metric: Metric, seed: int, chunk: Any, weights: Any, first: int
) -> Summary:
    series, job = read(chunk, first).series, Job(metric, np.random.default_rng([seed, first]), 1)
    return summarize(series, read_weights(weights, len(series), first), recipe, job, first)


def _merge(recipe: Recipe, metric: Metric, seed: int, summaries: Sequence[Summary]) -> Summary:
    rows = np.concatenate([summary.rows[:1] for summary in summaries])  # these name the task
    return merge(summaries, recipe, Job(metric, np.random.default_rng([seed, *rows]), 1))


def coreset(chunks: Chunks, read: Reader, recipe: Recipe, job: Job) -> Summary:
    """Build a coreset of each chunk on the workers, and merge them there in a tree."""
    inner, seed, meta = recipe.for_merging(), int(job.rng.integers(2**63)), np.empty(0, object)
    level, seed = chunks.map(partial(_summarize, read, inner, job.metric, seed)), seed + 1
    while len(level) > _FAN_IN:
        task, seed = partial(boxed, _merge, inner, job.metric, seed), seed + 1
        level = level.rechunk(_FAN_IN).map_blocks(task, chunks=(1,), meta=meta)
    task = partial(boxed, _merge, recipe, job.metric, seed)
    level = level.rechunk(-1).map_blocks(task, chunks=(1,), meta=meta)
    (summary,) = level.compute()
    check_some_weight(summary.weights)
    return summary


def _apply(method: Callable[..., Any], predictor: Predictor, chunk: Any, _: Any, first: int) -> Any:
    return method(predictor, predictor.read(chunk, first))


def map_rows(
    method: Callable[..., Any], predictor: Predictor, X: Any, shape: Any, dtype: Any
) -> Any:
    """Return a lazy array of a method's results, which have `shape` or the rows' own."""
    predictor = replace(predictor, centers=replace(predictor.centers, n_jobs=1))
    shape = X.shape[1:] if shape is None else shape
    return Chunks.of(X, None).map_rows(partial(_apply, method, predictor), shape, dtype)


def weighted_sum(values: Any, sample_weight: Any) -> float:
    weights = like_rows(sample_weight, values)
    checked = weights.map_blocks(lambda part: read_weights(part, len(part)), dtype=float)
    return float((values * checked).sum().compute())


def multipliers_of(summary: Summary, chunks: Chunks) -> Any:
    """Return a lazy multiplier for each row, which turns its weight into the summary's."""
    rows, targets = summary.rows, summary.weights

    def spread(weights: np.ndarray, block_info: Any) -> np.ndarray:
        start, stop = block_info[0]["array-location"][0]
        inside, out = (start <= rows) & (rows < stop), np.zeros(len(weights))
        out[rows[inside] - start] = targets[inside] / weights[rows[inside] - start]
        return out

    return chunks.weights.map_blocks(spread, dtype=float, meta=np.empty(0))
