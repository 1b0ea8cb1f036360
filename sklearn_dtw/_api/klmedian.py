"""The (k,l)-median estimator."""

import sys
from typing import Any

from .._algorithms.coresets.construction import DEFAULT_EPSILON, auto_size
from .._algorithms.klmedian.fit import STARTS, KLMedian
from .._boundary import parameters as check
from .._boundary.public import public
from .._engine.metric import Metric
from .clusterer import BaseClusterer


@public
class DTWKLMedian(BaseClusterer):
    """(k,l)-median under Dynamic Time Warping: short centres that outliers do not drag.

    Minimises the weighted sum of DTW distances from each series to its nearest centre,
    where a centre has at most `center_length` points. Time and memory are linear in
    the number of series.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    center_length : int, default=None
        The most points in a centre. By default, three times the square root of the
        series' median length, or three for each cycle of the series if that is more.
    p : float, default=1
        The power inside the distance, at least 1.
    coreset_size : int or "auto", default="auto"
        Draws in the coreset on which centres are chosen. "auto" is the rule of
        :class:`DTWCoresetSampler` at its default `epsilon`. A :class:`WeightedSeries`
        is not sampled again.
    solver : {"local_search", "exact"}, default="local_search"
        How centres are picked among the simplified coreset series: by swaps under the
        metric closure, or optimally, for a coreset of at most 300.
    refine : bool, default=True
        Whether the picked centres are improved under the true objective, first on the
        coreset and then on all rows of positive weight.
    impute : bool, default=True
        Whether gaps are estimated from the centres. If False, a gap is an error.
    n_init : int or "auto", default="auto"
        Finished fits, of which the best is kept. They share the threads. "auto" is one,
        since each fit already compares several starts and swaps poorly placed centres.
    max_iter : int, default=50
        The most rounds of refinement, on the coreset and again on all rows.
    tol : float, default=0.001
        Stop once a round lowers the inertia by less than this share.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is a gap
        under headings that are dates, times or years, and padding otherwise.
    n_jobs : int, default=None
        Threads to use. The result does not depend on it.
    verbose : int, default=0
        If positive, show a progress bar with the current cost.
    random_state : int or RandomState, default=None
        Makes the fit repeatable.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, length, n_channels)
        The centres. A shorter one is padded with trailing NaN.
    labels_ : ndarray of shape (n,)
        Each training row's nearest centre.
    inertia_ : float
        The weighted sum of distances over all training rows.
    medoid_indices_ : ndarray of shape (n_clusters,)
        For each cluster, the nearest to the centre of its best observed training rows.
    templates_ : ndarray of shape (n_clusters, length, n_channels) or None
        Each cluster's shape on its members' time axis, along which gaps are filled.
        None with ``impute=False``.
    center_length_ : int
        The most points in a centre.
    n_iter_ : int
        The rounds of the last refinement, or 1 without any.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn_dtw import DTWKLMedian
    >>> X = [[0, 0, 0, 4, 4], [0, 4, 4], [0, 0, 4, 90]]
    >>> model = DTWKLMedian(n_clusters=1, center_length=2, random_state=0).fit(X)
    >>> model.cluster_centers_.ravel()
    array([0., 4.])
    """

    _squared = False

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        center_length: int | None = None,
        p: float = 1,
        coreset_size: int | str = "auto",
        solver: str = "local_search",
        refine: bool = True,
        impute: bool = True,
        n_init: int | str = "auto",
        max_iter: int = 50,
        tol: float = 0.001,
        trailing_nan: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.center_length = center_length
        self.p = p
        self.coreset_size = coreset_size
        self.solver = solver
        self.refine = refine
        self.impute = impute
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.trailing_nan = trailing_nan
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _metric(self) -> Metric:
        return check.check_metric(self.p)

    def _method(self, is_sampled: bool) -> KLMedian:
        k = check.check_count("n_clusters", self.n_clusters)
        size = check.check_count_or("auto", "coreset_size", self.coreset_size)
        if size is not None and size < k:
            raise ValueError(f"coreset_size={size} is less than n_clusters={k}.")
        return KLMedian(
            n_clusters=k,
            center_length=check.check_count_or(None, "center_length", self.center_length),
            penalty=0,
            effort=check.check_effort(STARTS, self.max_iter, self.tol, self.n_init),
            coreset_size=sys.maxsize if is_sampled else size or auto_size(k, DEFAULT_EPSILON),
            solver=check.check_choice("solver", self.solver, "local_search", "exact"),
            refine=check.check_flag("refine", self.refine),
        )
