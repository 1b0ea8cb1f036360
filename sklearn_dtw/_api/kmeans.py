"""The k-means estimator."""

from typing import Any

from .._algorithms.kmeans.fit import STARTS, KMeans
from .._boundary import parameters as check
from .._boundary.public import public
from .._boundary.series import read_series
from .._engine.metric import Metric
from .clusterer import BaseClusterer


@public
class DTWKMeans(BaseClusterer):
    """K-means under Dynamic Time Warping.

    Minimises the weighted sum of squared DTW distances from each series to its nearest
    centre. Series may have unequal lengths, several channels and gaps.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    mean : {"ssg", "mm"}, default="ssg"
        How centres move: by stochastic subgradient steps, which usually end lower, or
        by majorize-minimize steps (DBA), under which the inertia never rises.
    impute : bool, default=True
        Whether gaps are estimated from the centres. If False, a gap is an error.
    center_length : int, default=None
        Steps in each centre. By default, those of the series in `init`, or the length that
        most series have. Otherwise it is 3/4 of the median but no less than the shortest,
        and the median under a window. Many far longer series raise it to half the mean.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float or "auto", default=0
        A cost that is added for each step off the diagonal. "auto" follows the spread of
        the training series.
    init : {"k-means++", "random"} or collection of series, default="k-means++"
        How the first centres are chosen, or those centres.
    n_init : int or "auto", default="auto"
        Finished fits, of which the best is kept. They share the threads. "auto" is one,
        since each fit already compares starts and swaps poorly placed centres.
        Ignored when `init` holds centres.
    max_iter : int, default=50
        The most rounds on all rows. Subgradient rounds are followed by one MM step. Over
        1,000 distinct series a cluster they run on a sample, and MM rounds run on all rows.
    tol : float, default=0.01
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
        The weighted sum of squared distances over all training rows.
    medoid_indices_ : ndarray of shape (n_clusters,)
        For each cluster, the nearest to the centre of its best observed training rows.
    templates_ : ndarray of shape (n_clusters, length, n_channels) or None
        Each cluster's shape on its members' time axis, along which gaps are filled.
        None with ``impute=False``.
    center_length_ : int
        The steps in a centre.
    penalty_ : float
        The penalty in use.
    n_iter_ : int
        The rounds that were run.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn_dtw import DTWKMeans
    >>> X = [[0, 0, 1, 0], [0, 1, 0], [5, 5, 9], [5, 9, 9, 9]]
    >>> model = DTWKMeans(n_clusters=2, random_state=0).fit(X)
    >>> bool(model.labels_[0] == model.labels_[1] != model.labels_[2])
    True
    >>> model.inertia_
    0.0
    """

    _squared = True

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        mean: str = "ssg",
        impute: bool = True,
        center_length: int | None = None,
        window: float | None = None,
        penalty: float | str = 0,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 50,
        tol: float = 0.01,
        trailing_nan: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.mean = mean
        self.impute = impute
        self.center_length = center_length
        self.window = window
        self.penalty = penalty
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.trailing_nan = trailing_nan
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _metric(self) -> Metric:
        return check.check_metric(2, self.window)

    def _method(self, is_sampled: bool) -> KMeans:
        k, init = check.check_count("n_clusters", self.n_clusters), self.init
        if not (isinstance(init, str) or init is None):
            init = read_series(init, "init", p=2).series
            if len(init) != k:
                raise ValueError(f"init has {len(init)} series, but n_clusters is {k}.")
        elif init not in ("k-means++", "random"):
            raise ValueError(
                f"init must be 'k-means++', 'random' or a collection of series; got {init!r}."
            )
        return KMeans(
            n_clusters=k,
            center_length=check.check_count_or(None, "center_length", self.center_length),
            penalty=check.check_penalty(self.penalty),
            effort=check.check_effort(STARTS, self.max_iter, self.tol, self.n_init),
            mean=check.check_choice("mean", self.mean, "ssg", "mm"),
            init=init,
        )
