"""Spectral clustering of DTW neighbour graphs."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from ..._algorithms.coresets.summaries import Summary, summarize
from ..._algorithms.graphs.clustering import Clusters, coreset_recipe
from ..._algorithms.report.members import step_distances
from ..._algorithms.representatives import rows_of, usual_distances
from ..._algorithms.weighted import Weighted, canonical
from ..._boundary import parameters as check
from ..._boundary.arrays import is_dask
from ..._boundary.dask_arrays import Chunks, count_channels
from ..._boundary.features import check_like_fit, remember_input
from ..._boundary.public import public
from ..._boundary.series import Reader
from ..._boundary.weighted_series import unwrap
from ..._engine.collection import Collection
from ..._engine.gaps.filling import comparable
from ..._engine.limits import check_graph
from ..._warnings import warn
from .. import on_dask
from ..progress import counting, row_progress
from .base import GraphEstimator, read_queries

# Usual distances to the medoids are taken at full length, so from this many members at most.
_DESCRIBED_ROWS = 200


def _place_chunk(clusters: Clusters, read: Reader, chunk: Any, _: Any, first: int) -> Any:
    return clusters.place(read_queries(clusters.references, read, chunk, first).series, 1)


def _label_chunk(*arguments: Any) -> np.ndarray:
    return _place_chunk(*arguments)[0]


@public
class DTWSpectralClustering(ClusterMixin, GraphEstimator):
    """Cluster series by the graphs of their nearest neighbours in several views.

    Of this package's clusterers, this one agrees best with true classes. It takes unequal
    lengths, channels and gaps. Above 3,000 series it clusters a coreset and labels the
    rest as :meth:`predict` does, so time and memory grow linearly. See :doc:`/spectral`.

    Parameters
    ----------
    n_clusters : int or "auto", default=8
        The number of clusters. "auto" chooses from 2 to 50, by how well the clusters
        follow the graphs.
    derivatives : {0, 1, 2}, default=2
        With 0, series are compared by their values alone. 1 adds their slopes, spectra
        and local patterns, and 2 their curvature too.
    p : float, default=1
        The power inside the distance, at least 1.
    window : int or float, default=0.2
        A Sakoe-Chiba radius, or a fraction of the length. None allows any warping.
    penalty : float or "auto", default="auto"
        A cost that is added for each step off the diagonal. "auto" follows the spread of
        the training series.
    n_neighbors : int or "auto", default="auto"
        The links of each series in each view. "auto" is the root of the mean size of a
        cluster, from 3 to 50.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a row is padding or a gap. With "auto" it is a gap under
        headings that are dates, times or years.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show progress bars.
    random_state : int or RandomState, default=None
        Makes the coreset repeatable. A fit on up to 3,000 series draws nothing.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        Each series' cluster. Cluster 0 is the largest.
    n_clusters_ : int
        The number of clusters.
    embedding_ : ndarray of shape (n, n_clusters)
        Coordinates in which the series of a cluster lie close together.
    medoid_indices_ : ndarray of shape (n_clusters,)
        The row of each cluster's most central series, among its better observed half.
    view_weights_ : dict
        For each view, its share in :meth:`predict`. The views that tell the clusters
        apart have the most.
    penalty_ : float
        The penalty in use.
    n_channels_ : int
        Channels in the training series.
    n_features_in_ : int
        Columns of the training data, if it was a 2-D table.

    Examples
    --------
    >>> from sklearn.metrics import adjusted_rand_score
    >>> from sklearn_dtw import DTWSpectralClustering
    >>> from sklearn_dtw.datasets import make_peaks
    >>> X, y = make_peaks(200, random_state=0)
    >>> model = DTWSpectralClustering("auto").fit(X)
    >>> model.n_clusters_, adjusted_rand_score(y, model.labels_)
    (2, 1.0)
    """

    def __init__(
        self,
        n_clusters: int | str = 8,
        *,
        derivatives: int = 2,
        p: float = 1,
        window: float | None = 0.2,
        penalty: float | str = "auto",
        n_neighbors: int | str = "auto",
        trailing_nan: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.derivatives = derivatives
        self.p = p
        self.window = window
        self.penalty = penalty
        self.n_neighbors = n_neighbors
        self.trailing_nan = trailing_nan
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _cluster(
        self, coreset: Summary, k: int | None, n_links: int | None
    ) -> tuple[Clusters, np.ndarray]:
        """Cluster a coreset, and keep all that does not depend on the other rows."""
        members, places = canonical(coreset.series, coreset.weights)
        check_graph(len(members), "Ask for fewer clusters, or use DTWKMeans.")
        viewer = self._viewer(members)
        members, merged = viewer.merged(members)
        total = viewer.n_views * len(members) ** 2
        with counting(type(self).__name__, self.verbose, total, "pairs") as advance:
            clusters = Clusters.of(members, viewer, k, n_links, self.n_jobs, advance)
        if clusters.n_clusters < (k or 0):
            message = f"Only {clusters.n_clusters} of n_clusters={k} clusters have members."
            warn(f"{message} X has too few distinct series.", ConvergenceWarning)
        medoids = clusters.medoids(members.series, self.n_jobs)
        self.medoid_indices_ = coreset.rows[
            rows_of(members.series.take(medoids), coreset.series, np.argsort(coreset.rows))
        ]
        self._describe(members, clusters.labels, medoids, viewer.metric.penalty)
        self._keep(clusters.references)
        self._member_labels, self._member_embedding = clusters.labels, clusters.embedding
        self.n_clusters_ = clusters.n_clusters
        return clusters, merged[places]

    def _describe(
        self, members: Weighted, labels: np.ndarray, medoids: np.ndarray, penalty: float
    ) -> None:
        """Keep what `describe_clusters` measures new series against."""
        centers = comparable(members.series.take(medoids).compact())
        metric = check.check_metric(self.p, self.window, penalty)
        rows = slice(None, None, -(-len(members) // _DESCRIBED_ROWS))
        sample, labels = members.take(rows), labels[rows]
        distances = step_distances(sample.series, labels, centers, metric, self.n_jobs)
        self._medoids = centers.padded()
        self._usual_distances = usual_distances(distances, labels, sample.weights, len(medoids))

    def _place(self, clusters: Clusters, series: Collection) -> list[np.ndarray]:
        batches = row_progress(self, len(series))
        parts = [clusters.place(series.take(rows), self.n_jobs) for rows in batches]
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters, and label every row.

        Parameters
        ----------
        X : array, list of series, WeightedSeries or Dask array
            An array is (n, length) or (n, length, n_channels).
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        read, k = self._reader(), check.check_count_or("auto", "n_clusters", self.n_clusters)
        n_links = check.check_count_or("auto", "n_neighbors", self.n_neighbors)
        job = check.check_job(check.check_metric(self.p), self.random_state, self.n_jobs)
        (X, multipliers), recipe = unwrap(X), coreset_recipe(k)
        if is_dask(X):
            chunks = Chunks.of(X, None)
            check.check_enough_rows(len(X), k or 1)
            coreset = on_dask.coreset(chunks.times(multipliers), read, recipe, job)
            clusters, _ = self._cluster(coreset, k, n_links)
            parts = chunks.map(partial(_place_chunk, clusters, read)).compute()
            labels, embedding = map(np.concatenate, zip(*parts, strict=True))
        else:
            series = read(X).series
            check.check_enough_rows(len(series), k or 1)
            coreset = summarize(series, check.check_weights(multipliers, len(series)), recipe, job)
            clusters, places = self._cluster(coreset, k, n_links)
            labels = np.empty(len(series), np.int32)
            embedding = np.empty((len(series), clusters.n_clusters))
            labels[coreset.rows] = clusters.labels[places]
            embedding[coreset.rows] = clusters.embedding[places]
            if len(rest := np.setdiff1d(np.arange(len(series)), coreset.rows)):
                labels[rest], embedding[rest] = self._place(clusters, series.take(rest))
        remember_input(self, X, coreset.values.shape[1])
        self.labels_, self.embedding_ = labels, embedding
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the cluster of each series' nearest training series, lazily for Dask."""
        references, (X, _) = self._references(), unwrap(X)
        clusters = Clusters(references, self._member_labels, self._member_embedding)
        if is_dask(X):
            check_like_fit(self, X, count_channels(X))
            label = partial(_label_chunk, clusters, self._reader())
            return Chunks.of(X, None).map_rows(label, (), np.int32)
        return self._place(clusters, self._read_like_fit(X).series)[0]
