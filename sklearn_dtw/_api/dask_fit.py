"""Fitting a clusterer to a Dask array: first to its coreset, then in passes over all chunks."""

from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from .._algorithms.coresets.summaries import Recipe, Summary, join
from .._algorithms.gaps.fit import fit_centers
from .._algorithms.job import Job
from .._algorithms.klmedian.fit import KLMedian
from .._algorithms.kmeans.fit import WORKING_ROWS
from .._algorithms.kmeans.updates import Averaged, MajorizeMinimize
from .._algorithms.lloyd import Clustering, assign, lloyd
from .._algorithms.method import Method
from .._algorithms.penalty import chosen_penalty
from .._algorithms.representatives import nearest_members, typical_members
from .._algorithms.weighted import Weighted, canonical
from .._boundary import parameters as check
from .._boundary.dask_arrays import Chunks
from .._boundary.series import Reader
from .._boundary.weighted_series import unwrap
from .._engine.aligned_sums import Assigned, aligned_sums, means_of
from .._engine.collection import Collection
from .._engine.metric import SLACK
from . import on_dask
from .in_memory import Fitted
from .predictor import Predictor

# Up to this many rows, each pass brings their labels. More are gathered when they are read,
# by which time the data may be gone.
_MOST_EAGER_LABELS = 2**24


@dataclass(frozen=True)
class _Pass(Averaged):
    """A pass over all chunks. Its data is only each chunk's best and worst served members,
    which is all that it takes to find new places for empty clusters."""

    medoids: np.ndarray  # rows of the whole array, or -1
    all_labels: np.ndarray  # empty if they were left on the workers


class _Few(NamedTuple):
    """The few rows of which a pass tells the client."""

    summary: Summary
    labels: np.ndarray
    losses: np.ndarray


def _joined(parts: tuple[_Few, ...]) -> _Few:
    summaries, labels, losses = zip(*parts, strict=True)
    return _Few(join(summaries), np.concatenate(labels), np.concatenate(losses))


def _visit(
    predictor: Predictor, averages: bool, sends_labels: bool, chunk: Any, weights: Any, first: int
) -> tuple:
    """Label one chunk and, if it `averages`, align its series to their centres."""
    data, centers = predictor.read(chunk, first), predictor.centers
    weights, k = check.read_weights(weights, len(data), first), len(centers.shapes)
    (labels, losses), series, sums = predictor.nearest(data), data.series, None
    inertia = float((weights * losses).sum())
    if averages and len(data.gappy):
        series = replace(series, values=series.values.copy(), observed=series.values)
        centers.fill_into(series.values, data.series.take(data.gappy), labels[data.gappy])
    if averages:
        members = Assigned(series, labels, weights, SLACK * losses)
        sums, _ = aligned_sums(centers.shapes, members, centers.metric, 1)
    ends = [nearest_members(labels, np.where(weights > 0, x, np.inf), k) for x in (losses, -losses)]
    kept = np.isin(np.arange(len(data)), ends)
    extremes = Summary.of(series, weights * kept, first)
    is_typical = np.isin(
        np.arange(len(data)), typical_members(data.series, labels, losses, weights)
    )
    typical = Summary.of(data.series, 1.0 * is_typical, first)
    return (
        _Few(extremes, labels[kept], losses[kept]),
        _Few(typical, labels[is_typical], losses[is_typical]),
        inertia,
        sums,
        labels[: len(labels) * sends_labels].astype(np.int32),
    )


class _OnChunks(MajorizeMinimize):
    """Exact MM rounds, in which the workers assign and align their chunks in one visit."""

    def __init__(self, chunks: Chunks, predictor: Predictor, averages: bool, job: Job) -> None:
        super().__init__(int(predictor.centers.shapes.lengths.max()), job)
        self.chunks, self.predictor, self.averages = chunks, predictor, averages

    def label(self, data: Weighted, centers: list[np.ndarray], last: Any = None) -> _Pass:
        moved = replace(self.predictor.centers, shapes=Collection.of(centers), n_jobs=1)
        options = self.averages, len(self.chunks.series) <= _MOST_EAGER_LABELS
        visit = partial(_visit, replace(self.predictor, centers=moved), *options)
        extremes, typical, inertias, sums, sent = zip(
            *self.chunks.map(visit).compute(), strict=True
        )
        (few, labels, losses), best = _joined(extremes), _joined(typical)
        means = means_of(moved.shapes, reduce(np.add, sums)) if self.averages else centers
        state = Weighted(few.series, few.weights), centers, labels, losses, losses
        found = typical_members(best.summary.series, best.labels, best.losses, k=len(centers))
        medoids = np.where(found >= 0, best.summary.rows[found], -1)
        return _Pass(*state, sum(inertias), 0, means, medoids, np.concatenate(sent))

    def update(self, state: Clustering) -> list[np.ndarray]:
        assert isinstance(state, _Pass)
        return state.means


def _recipe(method: Method) -> Recipe:
    k = method.n_clusters
    if isinstance(method, KLMedian):  # this coreset stands in for all rows in the last refinement
        return Recipe(k, method.center_length, 4 * method.coreset_size, "median", "stratified")
    return Recipe(k, None, WORKING_ROWS * k, "means", "stratified")


def fit_on_dask(X: Any, sample_weight: Any, read: Reader, method: Method, job: Job) -> Fitted:
    X, multipliers = unwrap(X)
    chunks, k = Chunks.of(X, sample_weight), method.n_clusters
    check.check_enough_rows(len(X), k)
    if multipliers is None:
        # An automatic penalty is chosen from the coreset, and so cannot shape it.
        summary = on_dask.coreset(
            chunks, read, _recipe(method), job.with_penalty(method.penalty or 0)
        )
    else:
        summary = on_dask.gather(chunks.times(multipliers), read)
        if len(summary.rows) < len(X):
            check.check_coreset_size(len(summary.rows), k)
    data, _ = canonical(summary.series, summary.weights)
    job = job.with_penalty(chosen_penalty(method.penalty, data, job.metric.p))
    centers, start = fit_centers(data, method, read.gap_advice is None, job)
    averages = method.squared and multipliers is None
    rule = _OnChunks(chunks, Predictor(centers, read), averages, job)
    if averages:
        state = lloyd(assign(data, start.centers, rule), rule, method.effort)
    else:
        state = rule.label(data, start.centers).after(start.n_iter)
    assert isinstance(state, _Pass)
    centers = replace(centers, shapes=Collection.of(state.centers))
    if len(labels := state.all_labels) == 0:
        labels = on_dask.map_rows(Predictor.labels, Predictor(centers, read), X, (), np.int32)
    return Fitted(centers, labels, state.inertia, state.medoids, state.n_iter)
