"""Modularity scores, for choosing the number of clusters, the window and the penalty."""

import hashlib
import threading
from typing import Any

import numpy as np

from ..._algorithms.graphs.modularity import MOST_LINKS, JointGraph, memberships
from ..._algorithms.graphs.neighborhoods import neighborhoods
from ..._algorithms.graphs.views import Viewer
from ..._algorithms.weighted import Weighted, canonical
from ..._boundary import parameters as check
from ..._boundary.arrays import is_dask
from ..._boundary.pipelines import last_step
from ..._boundary.public import public
from ..._boundary.series import read_series
from ..._engine.limits import check_graph
from ..._engine.metric import Metric
from ..progress import counting
from ..silhouette import check_fold

# The graph is the same for every candidate: that of DTWSpectralClustering's defaults.
_METRIC, _DERIVATIVES = Metric(p=1.0, fraction=0.2), 2
_RESOLUTION, _SAMPLE_SIZE = 0.7, 2000

# A search scores every candidate on the same folds, so the latest graphs are kept, under a
# digest of their series. Each takes at most a few megabytes.
_KEPT_GRAPHS = 32
_graphs: dict[tuple, JointGraph] = {}
_graphs_lock = threading.Lock()


def _graph(nodes: Weighted, n_jobs: int | None, verbose: Any) -> JointGraph:
    series = nodes.series.compact()
    parts = series.values, series.lengths, nodes.weights
    key = tuple(hashlib.blake2b(part.data).digest() for part in parts)
    if (graph := _graphs.get(key)) is not None:
        return graph
    check_graph(len(series), "Lower sample_size.")
    viewer = Viewer.of(Weighted(series, nodes.weights), _DERIVATIVES, _METRIC, None)
    with counting("Modularity", verbose, viewer.n_views * len(series) ** 2, "pairs") as advance:
        views = viewer.views(series, n_jobs)
        graph = JointGraph.of(neighborhoods(views, viewer.metric, MOST_LINKS, n_jobs, advance))
    with _graphs_lock:
        _graphs[key] = graph
        if len(_graphs) > _KEPT_GRAPHS:
            del _graphs[next(iter(_graphs))]
    return graph


@public
def dtw_modularity_score(
    X: Any,
    labels: Any,
    *,
    resolution: float = _RESOLUTION,
    sample_size: int = _SAMPLE_SIZE,
    trailing_nan: str = "auto",
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Any:
    """Return how well clusters follow the graph of each series' nearest neighbours.

    Modularity is the share of the graph's weight that lies inside clusters, minus
    `resolution` times the share that chance would put there. The graph is built from the
    views of :class:`DTWSpectralClustering`, and does not depend on the labels, so scores
    compare across clusterers and their settings. See :doc:`/choosing_k`.

    Parameters
    ----------
    X : array of shape (n, length) or (n, length, n_channels), or list of series
        Series of any lengths, which may have gaps.
    labels : array-like of shape (n,) or (n_labelings, n)
        Each series' cluster, or several such labelings.
    resolution : float, default=0.7
        Higher values favour more clusters.
    sample_size : int, default=2000
        Of more distinct series than this, a fixed sample is scored. The time is quadratic
        in its size.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a row is padding or a gap. With "auto" it is a gap under
        headings that are dates, times or years.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show a progress bar.

    Returns
    -------
    float or ndarray of shape (n_labelings,)
        At most 1; higher is better. One cluster for all scores ``1 - resolution``.

    Examples
    --------
    >>> from sklearn_dtw import dtw_modularity_score
    >>> from sklearn_dtw.datasets import make_peaks
    >>> X, y = make_peaks(100, random_state=0)
    >>> true, shuffled = dtw_modularity_score(X, [y, y[::-1]])
    >>> bool(true > 0.5 > shuffled)
    True
    """
    if is_dask(X):
        raise TypeError("Modularity does not take a Dask array: compute a sample of its rows.")
    resolution, n_jobs = check.check_number("resolution", resolution), check.check_n_jobs(n_jobs)
    size = check.check_count("sample_size", sample_size, 2)
    trailing_nan = check.check_trailing_nan(trailing_nan)
    series = read_series(X, p=_METRIC.p, trailing_nan=trailing_nan, gap_advice=None).series
    table: Any = np.ma.asarray(labels, dtype=object)
    labelings = [one.tolist(np.nan) for one in table] if table.ndim == 2 else [labels]
    labelings = [check.check_labels(one, len(series)) for one in labelings]

    distinct, places = canonical(series, np.ones(len(series)))
    if len(distinct) < 2:
        raise ValueError("Modularity needs at least 2 distinct series; got 1.")
    sample = np.sort(np.random.default_rng(0).permutation(len(distinct))[:size])
    graph, rows = _graph(distinct.take(sample), n_jobs, verbose), np.isin(places, sample)
    nodes = np.searchsorted(sample, places[rows])
    codes = (np.unique(one[rows], return_inverse=True)[1] for one in labelings)
    scores = [graph.modularity(memberships(nodes, one), resolution) for one in codes]
    return np.array(scores) if table.ndim == 2 else scores[0]


@public
def dtw_modularity_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Score a fitted clusterer by the modularity of its labels, for ``scoring=``.

    Use it to choose the number of clusters, the window and the penalty. A search builds
    each fold's graph once in each process, for all candidates. The score is taken on the
    series that reach the clusterer, so it cannot compare preprocessing steps.

    Modularity does not reward overfitting, so the best "fold" is all rows, as in the example.
    Shuffle any other folds: if all of one falls in one cluster, this raises an error, and if
    it falls in other clusters than the training rows, it warns.

    Parameters
    ----------
    estimator : clusterer or Pipeline
        A fitted estimator with ``predict``, or a Pipeline that ends in one.
    X : array or list of series
        The series to score.
    y : None
        Ignored.

    Returns
    -------
    float
        :func:`dtw_modularity_score` with its defaults; higher is better.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn_dtw import DTWKMeans, dtw_modularity_scorer
    >>> from sklearn_dtw.datasets import make_peaks
    >>> X, _ = make_peaks(150, random_state=0)
    >>> search = GridSearchCV(
    ...     DTWKMeans(random_state=0),
    ...     {"n_clusters": [2, 3, 4]},
    ...     scoring=dtw_modularity_scorer,
    ...     cv=[(range(len(X)), range(len(X)))],
    ... )
    >>> search.fit(X).best_params_
    {'n_clusters': 2}
    """
    if is_dask(X):
        raise TypeError("The scorer does not take a Dask array: compute a sample of its rows.")
    estimator, X = last_step(estimator, X)
    labels = np.asarray(estimator.predict(X))
    if len(np.unique(getattr(estimator, "labels_", labels))) > 1:
        check_fold(labels, estimator)
    options = {
        name: getattr(estimator, name)
        for name in ("trailing_nan", "n_jobs")
        if hasattr(estimator, name)
    }
    return dtw_modularity_score(X, labels, **options)
