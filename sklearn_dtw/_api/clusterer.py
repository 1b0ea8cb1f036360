"""What the two clusterers share: reading input, labelling rows, and predicting."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._algorithms.centers import Centers
from .._algorithms.gaps.fit import fit_with_gaps
from .._algorithms.job import Job
from .._algorithms.lloyd import Clustering
from .._algorithms.weighted import Weighted, canonical
from .._boundary import parameters as check
from .._boundary.arrays import is_dask
from .._boundary.dask_arrays import Blocks, count_channels
from .._boundary.features import check_like_fit, remember_input
from .._boundary.row_chunks import row_chunks
from .._boundary.series import Input, Reader, warn_if_one_series
from .._boundary.weighted_series import unwrap
from .._engine.collection import Collection
from .._engine.metric import Metric
from . import on_dask
from .estimator import SavedEstimator
from .plan import Plan
from .predictor import Predictor, Tally
from .progress import round_progress

# A coreset with fewer distinct series than this for each cluster gets a warning.
_FEWEST_CORESET_ROWS = 5
_WEIGHTS_FORGOTTEN = (
    "The sampler was given sample_weight but this clusterer was not, so its fit is "
    "unweighted. Pass the weights to both steps."
)
_TURN_IMPUTE_ON = "Set impute=True, or fill gaps first with DTWImputer."


def _unpad(array: np.ndarray) -> Collection:
    inside = np.asarray(~np.isnan(array[:, :, 0]))
    return Collection.end_to_end(np.asarray(array, np.float64)[inside], inside.sum(axis=1))


class BaseClusterer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, SavedEstimator, ABC
):
    _squared: ClassVar[bool]  # whether the inertia sums squared distances

    @abstractmethod
    def _metric(self) -> Metric: ...

    @abstractmethod
    def _plan(self, is_sampled: bool) -> Plan:
        """Check the algorithm's parameters, for input that may be a coreset already."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = bool(self.impute)
        tags.input_tags.three_d_array = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _reader(self, takes_gaps: bool) -> Reader:
        trailing_nan = check.check_choice("trailing_nan", self.trailing_nan, "padding", "missing")
        return Reader(self._metric().p, trailing_nan, None if takes_gaps else _TURN_IMPUTE_ON)

    def _predictor(self) -> Predictor:
        check_is_fitted(self)
        templates = None if self.templates_ is None else _unpad(self.templates_)
        shapes, n_jobs = _unpad(self.cluster_centers_), check.check_n_jobs(self.n_jobs)
        centers = Centers(shapes, templates, self._metric(), self._squared, n_jobs)
        return Predictor(centers, self._reader(templates is not None))

    def _find_centers(self, data: Weighted, plan: Plan, job: Job) -> tuple[Predictor, Clustering]:
        centers, state = fit_with_gaps(
            data, plan.fitter(data, job), self.impute, self._squared, job
        )
        return Predictor(centers, self._reader(self.impute)), state

    def _fit_in_memory(
        self, X: Any, sample_weight: Any, plan: Plan, job: Job
    ) -> tuple[Predictor, Tally, int]:
        X, multipliers = unwrap(X)
        rows = self._reader(self.impute)(X)
        check.check_enough_rows(len(rows), plan.n_clusters)
        weights = check.check_weights(sample_weight, len(rows))
        fit_weights = check.combined_weights(weights, multipliers, len(rows))
        data, places = canonical(rows.series, check.check_some_weight(fit_weights))
        if multipliers is not None:
            _check_coreset(len(data), not np.all(multipliers), plan.n_clusters)
        predictor, state = self._find_centers(data, plan, job)
        labels, losses = state.labels[places], state.losses[places]
        rest = np.flatnonzero(places < 0)  # rows without weight
        if len(rest):
            gappy = np.flatnonzero(np.isin(rest, rows.gappy))
            part = replace(rows, series=rows.series.take(rest), gappy=gappy)
            labels[rest], losses[rest] = predictor.nearest(part)
        tally = Tally.of(labels, losses, weights, plan.n_clusters, 0)
        return predictor, tally, state.n_iter

    def _fit_on_dask(
        self, X: Any, sample_weight: Any, plan: Plan, job: Job
    ) -> tuple[Predictor, Tally, int]:
        X, multipliers = unwrap(X)
        blocks = Blocks.of(X, sample_weight)
        check.check_enough_rows(len(X), plan.n_clusters)
        read = self._reader(self.impute)
        if multipliers is None:
            summary = on_dask.coreset(blocks, read, plan.recipe, job)
        else:
            summary = on_dask.gather(blocks.times(multipliers), read)
            _check_coreset(len(summary.rows), len(summary.rows) < len(X), plan.n_clusters)
        data, _ = canonical(summary.series, summary.weights)
        predictor, state = self._find_centers(data, plan, job)
        n_passes = plan.n_passes if multipliers is None else 0
        predictor, tally, n_iter = on_dask.settle(blocks, predictor, n_passes, plan.tol, job)
        return predictor, tally, n_iter or state.n_iter

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres, and label every row.

        Parameters
        ----------
        X : array, list of series, WeightedSeries or Dask array
            An array is (n, length) or (n, length, n_channels).
        y : None
            Ignored.
        sample_weight : array-like of shape (n,), default=None
            Non-negative weights. A whole weight equals repeating the row.

        Returns
        -------
        self
            The fitted estimator.
        """
        plan, metric = self._plan(unwrap(X)[1] is not None), self._metric()
        check.check_flag("impute", self.impute)
        job = check.check_job(metric, self.random_state, self.n_jobs)
        if sample_weight is None and getattr(X, "needs_weights", False):
            warnings.warn(_WEIGHTS_FORGOTTEN, UserWarning, stacklevel=2)
        fit = self._fit_on_dask if is_dask(unwrap(X)[0]) else self._fit_in_memory
        with round_progress(self) as report:
            predictor, tally, n_iter = fit(X, sample_weight, plan, replace(job, report=report))
            report(tally.inertia)
        centers = predictor.centers
        remember_input(self, X, centers.shapes.n_channels)
        self.cluster_centers_ = centers.shapes.padded()
        self.templates_ = None if centers.templates is None else centers.templates.padded()
        self.labels_, self.inertia_, self.n_iter_ = tally.labels, tally.inertia, n_iter
        self.medoid_indices_ = _medoids(tally, centers)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, with the arguments of :meth:`fit`, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, with the arguments of :meth:`fit`, and return the distances to the centres."""
        # Unwrapped, a DataFrame passes its index on to the result.
        return self.fit(X, sample_weight=sample_weight).transform(unwrap(X)[0])

    def _for_all_rows(
        self, method: Callable[[Predictor, Input], Any], X: Any, shape: Any, dtype: Any = float
    ) -> Any:
        """Apply a method of `Predictor` whose result has `shape` for each row."""
        predictor, (X, _) = self._predictor(), unwrap(X)
        if is_dask(X):
            check_like_fit(self, X, count_channels(X))
            return on_dask.map_rows(method, predictor, X, shape, dtype)
        blocks = list(row_chunks(X))
        for block in blocks:  # a bad row is reported before any long work
            data = predictor.read(*block)
        check_like_fit(self, X, data.series.n_channels)
        if len(blocks) == 1:
            warn_if_one_series("X", data, predictor.centers.shapes)
            return method(predictor, data)
        out = np.empty((len(X), *(X.shape[1:] if shape is None else shape)), dtype)
        for block, first in blocks:
            out[first : first + len(block)] = method(predictor, predictor.read(block, first))
        return out

    def predict(self, X: Any) -> np.ndarray:
        """Return the nearest centre of each series, lazily for a Dask array."""
        return self._for_all_rows(Predictor.labels, X, (), np.int32)

    def transform(self, X: Any) -> np.ndarray:
        """Return the distances (n, n_clusters) from each series to each centre."""
        check_is_fitted(self)
        return self._for_all_rows(Predictor.distances, X, (self._n_features_out,))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the inertia of the series.

        This always favours more clusters: to choose their number, use
        :func:`dtw_silhouette_scorer`.
        """
        losses = self._for_all_rows(Predictor.losses, X, ())
        if is_dask(losses):
            return -on_dask.weighted_sum(losses, sample_weight)
        return -float((check.check_weights(sample_weight, len(losses)) * losses).sum())

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column of :meth:`transform`."""
        # An earlier step that was fitted on a list of series has no names to pass on.
        return super().get_feature_names_out(input_features if np.size(input_features) else None)

    def fill_gaps(self, X: Any) -> Any:
        """Return a copy of the series with each gap filled from the nearest centre.

        Observed values and padding are kept, and so is the form of `X`.
        """
        return self._for_all_rows(Predictor.filled, X, None)


def _check_coreset(n_distinct: int, is_sample: bool, k: int) -> None:
    if is_sample and n_distinct < _FEWEST_CORESET_ROWS * k:
        warnings.warn(
            f"A coreset of {n_distinct} distinct series is too small for n_clusters={k}. "
            "Raise the sampler's coreset_size or n_clusters.",
            UserWarning,
            stacklevel=4,
        )


def _medoids(tally: Tally, centers: Centers) -> np.ndarray:
    """Return each cluster's medoid. An empty one takes the nearest other's, and warns."""
    used = np.flatnonzero(tally.medoid_losses < np.inf)
    if len(used) == len(centers.shapes):
        return tally.medoid_rows
    warnings.warn(
        f"Only {len(used)} of n_clusters={len(centers.shapes)} clusters have members. "
        "X may have too few series that DTW can tell apart with these centres.",
        ConvergenceWarning,
        stacklevel=3,
    )
    others = replace(centers, shapes=centers.shapes.take(used))
    stand_ins = used[others.nearest(centers.shapes, used[:0])[0]]
    stand_ins[used] = used
    return tally.medoid_rows[stand_ins]
