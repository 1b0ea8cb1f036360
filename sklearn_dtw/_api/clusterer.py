"""What the two clusterers share: reading input, labelling rows, and predicting."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._algorithms.centers import Centers
from .._algorithms.gaps.from_centers import TemplateFiller, trust_in_templates
from .._algorithms.gaps.templates import Members
from .._algorithms.method import Method
from .._boundary import parameters as check
from .._boundary.arrays import is_dask
from .._boundary.dask_arrays import count_channels
from .._boundary.features import check_like_fit, remember_input
from .._boundary.row_chunks import row_chunks
from .._boundary.series import Reader, warn_if_one_series
from .._boundary.weighted_series import unwrap
from .._engine.collection import Collection
from .._engine.metric import Metric
from .._engine.nearest import nearest_centers
from .._warnings import warn
from . import on_dask
from .dask_fit import fit_on_dask
from .estimator import SavedEstimator
from .in_memory import Fitted, fit_in_memory
from .lazy import LazyLabels, LazyTransform
from .predictor import Predictor
from .progress import round_progress

_WEIGHTS_FORGOTTEN = (
    "The sampler was given sample_weight but this clusterer was not, so its fit is "
    "unweighted. Pass the weights to both steps."
)
_TURN_IMPUTE_ON = "Set impute=True, or fill gaps first with DTWImputer."


def _unpad(array: np.ndarray) -> Collection:
    inside = np.asarray(~np.isnan(array[:, :, 0]))
    return Collection.end_to_end(np.asarray(array, np.float64)[inside], inside.sum(axis=1))


class BaseClusterer(
    ClassNamePrefixFeaturesOutMixin, LazyLabels, LazyTransform, ClusterMixin, SavedEstimator, ABC
):
    _squared: ClassVar[bool]  # whether the inertia sums squared distances
    _members: dict[str, np.ndarray] | None  # the series that `templates_` were made from
    _trust: np.ndarray | None

    @abstractmethod
    def _metric(self) -> Metric:
        """Check the distance's parameters, other than a penalty."""

    @abstractmethod
    def _method(self, is_sampled: bool) -> Method:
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
        trailing_nan = check.check_trailing_nan(self.trailing_nan)
        return Reader(self._metric().p, trailing_nan, None if takes_gaps else _TURN_IMPUTE_ON)

    def _training_reader(self, X: Any, sample_weight: Any) -> Reader:
        return self._reader(check.check_flag("impute", self.impute))

    def _predictor(self) -> Predictor:
        check_is_fitted(self)
        templates = None if self.templates_ is None else _unpad(self.templates_)
        shapes, n_jobs = _unpad(self.cluster_centers_), check.check_n_jobs(self.n_jobs)
        metric = self._metric().with_penalty(getattr(self, "penalty_", 0))
        centers = Centers(shapes, templates, metric, self._squared, n_jobs)
        return Predictor(centers, self._reader(templates is not None))

    def _filler(self) -> TemplateFiller | None:
        """Trust is learned on first use, which spares the many fits that never fill a gap."""
        centers = self._predictor().centers
        if centers.templates is None or self._members is None:
            return None
        members = Members.from_arrays(self._members)
        if self._trust is None:
            self._trust = trust_in_templates(members, centers.metric, centers.n_jobs)
        return TemplateFiller.of(members, self._trust, centers.metric)

    def _store(self, fitted: Fitted, read: Reader) -> None:
        centers = fitted.centers
        self.cluster_centers_ = centers.shapes.padded()
        self.templates_ = None if centers.templates is None else centers.templates.padded()
        self._members = None if centers.members is None else centers.members.to_arrays()
        self._trust = None
        self._store_labels(fitted.labels.astype(np.int32, copy=False))
        self.inertia_ = fitted.inertia
        self.medoid_indices_ = _for_every_cluster(fitted.medoids, centers)
        self.n_iter_ = fitted.n_iter
        self._usual_distances = fitted.usual_distances
        if hasattr(self, "center_length"):
            self.center_length_ = self.center_length or self.cluster_centers_.shape[1]
        if hasattr(self, "penalty"):
            self.penalty_ = centers.metric.penalty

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
        rows, multipliers = unwrap(X)
        method = self._method(is_sampled=multipliers is not None)
        job = check.check_job(self._metric(), self.random_state, self.n_jobs)
        read = self._training_reader(X, sample_weight)
        if sample_weight is None and getattr(X, "needs_weights", False):
            warn(_WEIGHTS_FORGOTTEN)
        driver = fit_on_dask if is_dask(rows) else fit_in_memory
        with round_progress(self) as report:
            fitted = driver(X, sample_weight, read, method, replace(job, report=report))
            report(fitted.inertia)
        remember_input(self, X, fitted.centers.shapes.n_channels)
        self._store(fitted, read)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> np.ndarray:
        """Fit, with the arguments of :meth:`fit`, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def _for_all_rows(
        self,
        method: Callable[..., Any],
        X: Any,
        shape: Any,
        dtype: Any = float,
        options: Callable[[], dict[str, Any]] = dict,
    ) -> Any:
        """Apply a method of `Predictor` whose result has `shape` for each row.

        Its further `options` may take long to make, and so are made once the input is checked.
        """
        predictor, (X, _) = self._predictor(), unwrap(X)
        if is_dask(X):
            check_like_fit(self, X, count_channels(X))
            return on_dask.map_rows(partial(method, **options()), predictor, X, shape, dtype)
        chunks, kept = list(row_chunks(X)), {}
        for chunk, first in chunks:  # a bad row is reported before any long work
            data = predictor.read(chunk, first)
            if len(chunks) > 1 and np.may_share_memory(data.series.values, chunk):
                kept[first] = data  # a converted chunk would take memory, and is read again
        check_like_fit(self, X, data.series.n_channels)
        method = partial(method, **options())
        if len(chunks) == 1:
            warn_if_one_series("X", data, predictor.centers.shapes)
            return method(predictor, data)
        out = np.empty((len(X), *(X.shape[1:] if shape is None else shape)), dtype)
        for chunk, first in chunks:
            data = kept.pop(first) if first in kept else predictor.read(chunk, first)
            out[first : first + len(chunk)] = method(predictor, data)
        return out

    def predict(self, X: Any) -> np.ndarray:
        """Return the nearest centre of each series, lazily for a Dask array."""
        return self._for_all_rows(Predictor.labels, X, (), np.int32)

    def _distances(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._for_all_rows(Predictor.distances, X, (self._n_features_out,))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the inertia of the series.

        This always favours more clusters: to choose their number, use
        :func:`dtw_modularity_scorer`.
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
        """Return a copy of the series with each gap filled from the nearest centres.

        Their templates are warped onto the series, and followed as far as trials on the
        training series bear out. Observed values and padding are kept, and so is the form
        of `X`.
        """
        return self._for_all_rows(
            Predictor.filled, X, None, options=lambda: {"filler": self._filler()}
        )


def _for_every_cluster(medoids: np.ndarray, centers: Centers) -> np.ndarray:
    """Give each empty cluster the medoid of the nearest other one, with a warning."""
    used = np.flatnonzero(medoids >= 0)
    if len(used) == len(medoids):
        return medoids
    warn(
        f"Only {len(used)} of n_clusters={len(medoids)} clusters have members. "
        "X may have too few series that DTW can tell apart with these centres.",
        ConvergenceWarning,
    )
    stand_ins, _ = nearest_centers(centers.shapes, centers.shapes.take(used), centers.metric, 1)
    return np.where(medoids >= 0, medoids, medoids[used[stand_ins]])
