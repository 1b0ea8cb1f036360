"""The estimator that builds a tree of clusters."""

from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._algorithms.gaps.closing import Closer
from .._algorithms.penalty import chosen_penalty
from .._algorithms.representatives import typical_members, usual_distances
from .._algorithms.tree import condensed_distances, cut, sums_within, with_leaves_renamed
from .._algorithms.weighted import Weighted
from .._boundary import parameters as check
from .._boundary.features import check_like_fit, remember_input
from .._boundary.public import public
from .._boundary.series import Input, check_range, read_series, warn_if_one_series
from .._engine.collection import Collection
from .._engine.distances import paired_costs
from .._engine.limits import check_tree
from .._engine.metric import Metric
from .._engine.neighbors import find_neighbors
from .._engine.ordering import distinct_series
from .._warnings import warn
from .estimator import SavedEstimator
from .progress import counting


@public
class DTWAgglomerativeClustering(ClusterMixin, SavedEstimator):
    """Hierarchical clustering under Dynamic Time Warping.

    Merges the two nearest clusters again and again, with SciPy's ``linkage``, and cuts the
    resulting tree. Time and memory are quadratic, so it takes at most 30,000 series.
    Series may have unequal lengths, several channels and gaps. A gap is closed from the
    training series that are nearest in shape.

    Parameters
    ----------
    n_clusters : int or None, default=2
        The number of clusters. It must be None if `distance_threshold` is given.
    linkage : {"ward", "average", "complete", "single"}, default="ward"
        How the distance between two clusters follows from those between their members.
        Ward's formula is applied to the DTW distances as if they were Euclidean.
    distance_threshold : float, default=None
        Clusters that are this far apart, or further, are not merged.
    p : float, default=1
        The power inside the distance, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float or "auto", default="auto"
        A cost that is added for each step off the diagonal. "auto" follows the spread of
        the training series.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is a gap
        under headings that are dates, times or years, and padding otherwise.
    n_jobs : int, default=None
        Threads to use. The result does not depend on it.
    verbose : int, default=0
        If positive, show a progress bar.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each training row's cluster, numbered in the order of the tree's leaves.
    n_clusters_ : int
        The number of clusters found.
    medoid_indices_ : ndarray of shape (n_clusters,)
        For each cluster, the training row with the least sum of distances to its members,
        among the more complete ones.
    linkage_matrix_ : ndarray of shape (n - 1, 4)
        The whole tree, in the format of :func:`scipy.cluster.hierarchy.linkage`.
    penalty_ : float
        The penalty in use.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Notes
    -----
    A saved model contains the training series, which :meth:`predict` needs.

    Examples
    --------
    >>> from sklearn_dtw import DTWAgglomerativeClustering
    >>> X = [[0, 1, 0], [9, 9, 5], [0, 2, 0, 0], [9, 5]]
    >>> model = DTWAgglomerativeClustering(n_clusters=2).fit(X)
    >>> model.labels_.tolist(), model.linkage_matrix_.shape
    ([1, 0, 1, 0], (3, 4))
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "ward",
        distance_threshold: float | None = None,
        p: float = 1,
        window: float | None = None,
        penalty: float | str = "auto",
        trailing_nan: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.p = p
        self.window = window
        self.penalty = penalty
        self.trailing_nan = trailing_nan
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def _metric(self) -> Metric:
        return check.check_metric(self.p, self.window)

    def _read(self, X: Any) -> Input:
        trailing_nan = check.check_trailing_nan(self.trailing_nan)
        return read_series(X, p=self._metric().p, trailing_nan=trailing_nan, gap_advice=None)

    def _check_cut(self) -> int | None:
        """Check where the tree is cut, and return the number of clusters if that is given."""
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError(
                "Exactly one of n_clusters and distance_threshold must be None; got "
                f"n_clusters={self.n_clusters!r}, distance_threshold={self.distance_threshold!r}."
            )
        if self.distance_threshold is not None:
            check.check_number("distance_threshold", self.distance_threshold)
        return check.check_count_or(None, "n_clusters", self.n_clusters)

    def _count_merges(self, heights: np.ndarray, k: int | None) -> int:
        """Return how many merges lie under the cut. Series at distance zero always merge."""
        n, n_free = len(heights) + 1, int((heights == 0).sum())
        if k is None:
            return max(n_free, int((heights < self.distance_threshold).sum()))
        if n - n_free < k:
            warn(
                f"Only {n - n_free} of n_clusters={k} clusters have members. "
                "X has too few series that DTW can tell apart.",
                ConvergenceWarning,
            )
        return max(n_free, n - k)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the tree, and cut it.

        Parameters
        ----------
        X : array of shape (n, length) or (n, length, n_channels), or list of series
            The series. Of a :class:`WeightedSeries`, all rows are used, unweighted.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        k, penalty = self._check_cut(), check.check_penalty(self.penalty)
        method = check.check_choice(
            "linkage", self.linkage, "ward", "average", "complete", "single"
        )
        n_jobs, data, metric = check.check_n_jobs(self.n_jobs), self._read(X), self._metric()
        check.check_enough_rows(n := len(data), k or 1)
        check_tree(data.series, metric)
        # In order of value, the order of the rows cannot decide a tie.
        order = np.argsort(distinct_series(data.series)[1], stable=True)
        series, weights = data.series.take(order).compact(), np.ones(n)
        closer = Closer.of(Weighted(series, weights))
        series = closer.closed(series, n_jobs)
        metric = metric.with_penalty(chosen_penalty(penalty, Weighted(series, weights), metric.p))
        with counting(type(self).__name__, self.verbose, n * (n - 1) // 2, "pairs") as advance:
            distances = condensed_distances(series, metric, n_jobs, advance)
        tree = linkage(distances, method)
        labels = cut(tree, self._count_merges(tree[:, 2], k))
        medoids = typical_members(series, labels, sums_within(distances, labels))
        costs = paired_costs(series.take(medoids[labels]), series, metric)

        remember_input(self, X, series.n_channels)
        self.labels_, self.medoid_indices_ = labels[np.argsort(order)], order[medoids]
        self.n_clusters_, self.penalty_ = len(medoids), metric.penalty
        self.linkage_matrix_ = with_leaves_renamed(tree, order)
        self._values, self._lengths, self._labels = series.values, series.lengths, labels
        self._range, self._medoids = (data.low, data.high), series.take(medoids).padded()
        self._closer = closer._asdict()
        per_step = metric.root(costs / series.lengths)
        self._usual_distances = usual_distances(per_step, labels, weights, len(medoids))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return, for each series, the cluster of its nearest training series."""
        check_is_fitted(self)
        data, metric = self._read(X), self._metric().with_penalty(self.penalty_)
        check_like_fit(self, X, data.series.n_channels)
        check_range(metric.p, data.low, data.high, *self._range)
        training = Collection.end_to_end(np.asarray(self._values), np.array(self._lengths))
        warn_if_one_series("X", data, training)
        n_jobs = check.check_n_jobs(self.n_jobs)
        series = Closer(**self._closer).closed(data.series, n_jobs)
        with counting(type(self).__name__, self.verbose, len(series), "series") as advance:
            _, nearest, _ = find_neighbors(series, training, 1, None, metric, n_jobs, advance)
        return np.asarray(self._labels)[nearest]
