"""Series with their clusters, as reports and pictures get them from a model or from labels."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..._algorithms.report.members import fair_to_lengths, step_distances
from ..._algorithms.report.profile import Profile, profile
from ..._algorithms.representatives import typical_members
from ..._algorithms.weighted import canonical
from ..._boundary import parameters as check
from ..._boundary.arrays import is_a
from ..._boundary.pipelines import last_step
from ..._boundary.series import Input, read_series
from ..._engine.collection import Collection
from ..._engine.gaps.filling import comparable
from ..._engine.metric import Metric
from ..._engine.ordering import distinct_series
from ..estimator import SavedEstimator


@dataclass(frozen=True)
class Clustered:
    given: Input  # the series as the user passed them
    series: Collection  # the series as they reach the clusterer
    labels: np.ndarray  # positions in `names`; a model's cluster may have no members
    names: np.ndarray
    clusterer: Any = None

    @property
    def n_jobs(self) -> int | None:
        return getattr(self.clusterer, "n_jobs", None)

    @cached_property
    def metric(self) -> Metric:
        """The model's distance. Other libraries' parameters may have other meanings."""
        if not isinstance(model := self.clusterer, SavedEstimator):
            return Metric()
        settings = getattr(model, "p", 2), getattr(model, "window", None)
        return check.check_metric(*settings, getattr(model, "penalty_", 0))

    def profile(self, series: Collection, label: int, quantiles: Any = ()) -> Profile:
        """Return the profile of a cluster that has members, from any version of the series."""
        members = series.take(np.flatnonzero(self.labels == label))
        data, _ = canonical(members, np.ones(len(members)))
        return profile(data, np.asarray(quantiles), self.metric, self.n_jobs)

    @cached_property
    def centers(self) -> Collection:
        """What distances are measured to: the model's centres or medoids, or else profiles."""
        for name in "cluster_centers_", "_medoids":
            if hasattr(self.clusterer, name):
                return read_series(getattr(self.clusterer, name), name).series
        used = np.unique(self.labels)
        curves = Collection.of([self.profile(self.series, label).curve for label in used])
        return comparable(curves).take(np.searchsorted(used[:-1], np.arange(len(self.names))))

    @cached_property
    def distances(self) -> np.ndarray:
        """Each series' distance to its centre, for each observed step."""
        metric = fair_to_lengths(self.metric, self.series, self.centers)
        return step_distances(self.series, self.labels, self.centers, metric, self.n_jobs)

    @cached_property
    def by_value(self) -> np.ndarray:
        """The rows in an order that does not depend on the order in which they came."""
        return np.argsort(distinct_series(self.series)[1], stable=True)

    @cached_property
    def typical(self) -> np.ndarray:
        """Each cluster's typical row, or -1 if it has no members."""
        rows, found = self.by_value, np.full(len(self.names), -1)
        best = typical_members(
            self.given.series.take(rows), self.labels[rows], self.distances[rows]
        )
        found[: len(best)] = np.where(best >= 0, rows[best], -1)
        return found


def is_model(model_or_labels: Any) -> bool:
    return hasattr(model_or_labels, "fit")


def read_ids(ids: Any, known: Any, count: int) -> Any:
    """Return ids that can be indexed by row: the given ones, the input's own, or row numbers."""
    if ids is None:
        return range(count) if known is None else known
    # A dict would give its keys, and a set any order.
    is_list = isinstance(ids, Sized) and not isinstance(ids, str | Mapping | set)
    if not is_list or len(ids) != count:
        found = len(ids) if is_list else repr(ids)
        raise ValueError(f"ids must be a list of {count} name(s); got {found}.")
    return ids if is_a(ids, "pandas", "Index") else list(ids)


def from_labels(labels: Any, X: Any) -> Clustered:
    data = read_series(X, p=2, trailing_nan="auto", gap_advice=None)
    names, codes = np.unique(check.check_labels(labels, len(data)), return_inverse=True)
    return Clustered(data, data.series, codes, names)


def from_model(model: Any, X: Any, labels: np.ndarray | None = None) -> Clustered:
    """Label the series with a fitted clusterer, or a Pipeline or search that ends in one.

    If `X` must be the training series, their `labels` are given.
    """
    check_is_fitted(model)
    clusterer, reaching = last_step(model, X)
    if not (hasattr(clusterer, "labels_") and hasattr(clusterer, "predict")):
        raise TypeError(
            "The model must be a clusterer with predict, or a Pipeline that ends in one; got "
            f"{type(clusterer).__name__}. To draw any other clustering, pass its labels."
        )
    read = partial(read_series, trailing_nan=getattr(clusterer, "trailing_nan", "auto"))
    given = read(X, gap_advice=None)
    series = (given if reaching is X else read(reaching, gap_advice=None)).series
    if labels is None:
        labels = np.asarray(clusterer.predict(reaching))
    elif len(labels) != len(given):
        raise ValueError(f"X must be the {len(labels)} training series; got {len(given)} series.")
    k = max(len(getattr(clusterer, "cluster_centers_", ())), clusterer.labels_.max() + 1)
    return Clustered(given, series, labels, np.arange(k), clusterer)
