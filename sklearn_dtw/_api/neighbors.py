"""The transformer that turns series into a sparse neighbour graph."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._algorithms.penalty import chosen_penalty
from .._algorithms.weighted import Weighted
from .._boundary import parameters as check
from .._boundary.features import check_like_fit, remember_input
from .._boundary.public import public
from .._boundary.series import check_range, read_series, warn_if_one_series
from .._boundary.weighted_series import unwrap
from .._engine.collection import Collection
from .._engine.metric import Metric
from .._engine.neighbors import find_neighbors
from .estimator import SavedEstimator
from .progress import check_verbose, counting


@public
class DTWKNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, SavedEstimator):
    """Turn series into the exact sparse graph of their nearest training series.

    The graph follows :class:`sklearn.neighbors.KNeighborsTransformer`, and suits any
    estimator that takes a precomputed one. Its time and size have :doc:`limits </limits>`.

    For DBSCAN, set ``radius=eps``: it needs every series within ``eps``, and finds wrong
    clusters in a graph of `n_neighbors`. :doc:`/neighbors` has an example. To cluster by a
    graph without choosing a radius, use :class:`DTWSpectralClustering`.

    Parameters
    ----------
    n_neighbors : int, default=5
        Neighbours of each series. A series is its own neighbour, so with
        ``mode="distance"`` one more is stored.
    radius : float, default=None
        If given, the graph holds all series within this distance, and `n_neighbors`
        is ignored. DBSCAN needs this, with a radius of at least its ``eps``.
    mode : {"distance", "connectivity"}, default="distance"
        Whether an edge holds the distance or 1.
    p : float, default=2
        The power inside the distance, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float or "auto", default=0
        A cost that is added for each step off the diagonal. "auto" follows the spread of
        the training series.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show a progress bar.

    Attributes
    ----------
    penalty_ : float
        The penalty in use.
    n_samples_fit_ : int
        The number of training series. A saved model contains them.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_dtw import DTWKNeighborsTransformer
    >>> model = make_pipeline(
    ...     DTWKNeighborsTransformer(n_neighbors=1),
    ...     KNeighborsClassifier(n_neighbors=1, metric="precomputed"),
    ... )
    >>> model.fit([[0, 5, 0, 0], [0, 1, 1]], ["peak", "step"]).predict([[0, 0, 0, 4, 0]])
    array(['peak'], dtype='<U4')
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        radius: float | None = None,
        mode: str = "distance",
        p: float = 2,
        window: float | None = None,
        penalty: float | str = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.mode = mode
        self.p = p
        self.window = window
        self.penalty = penalty
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_

    def _settings(self) -> tuple[int, float | None, Metric, int | None]:
        check_verbose(self)
        mode = check.check_choice("mode", self.mode, "distance", "connectivity")
        return (
            check.check_count("n_neighbors", self.n_neighbors) + (mode == "distance"),
            None if self.radius is None else check.check_number("radius", self.radius),
            check.check_metric(self.p, self.window),
            check.check_n_jobs(self.n_jobs),
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep a copy of the training series."""
        _, _, metric, _ = self._settings()
        penalty, data = check.check_penalty(self.penalty), read_series(X, p=metric.p)
        series = data.series.compact()
        remember_input(self, X, series.n_channels)
        self.penalty_ = chosen_penalty(penalty, Weighted(series, np.ones(len(series))), metric.p)
        self._values, self._lengths = series.values, series.lengths
        self._range, self.n_samples_fit_ = (data.low, data.high), len(series)
        return self

    def transform(self, X: Any) -> Any:
        """Return a CSR graph with a column for each training series, sorted by distance."""
        check_is_fitted(self)
        count, radius, metric, n_jobs = self._settings()
        metric, data = metric.with_penalty(self.penalty_), read_series(unwrap(X)[0])
        check_like_fit(self, X, data.series.n_channels)
        check_range(metric.p, data.low, data.high, *self._range)
        if radius is None and count > self.n_samples_fit_:
            raise ValueError(
                f"n_neighbors={self.n_neighbors} with mode={self.mode!r} needs {count} "
                f"training series, but n_samples_fit = {self.n_samples_fit_}."
            )
        references = Collection.end_to_end(np.asarray(self._values), np.array(self._lengths))
        warn_if_one_series("X", data, references)
        with counting(type(self).__name__, self.verbose, len(data), "series") as advance:
            sizes, columns, edges = find_neighbors(
                data.series, references, count, radius, metric, n_jobs, advance
            )
        if self.mode == "connectivity":
            edges[:] = 1
        graph = sparse.csr_matrix(
            (edges, columns, np.append(0, np.cumsum(sizes))), shape=(len(data), len(references))
        )
        wants_array = get_config().get("sparse_interface") == "sparray"
        return sparse.csr_array(graph) if wants_array else graph
