"""Silhouette scores, for choosing the number of clusters."""

import warnings
from typing import Any

import numpy as np
from scipy.special import chdtrc, rel_entr

from .._algorithms.gaps.closing import closed_from_each_other
from .._algorithms.silhouette import sample_rows, silhouettes
from .._boundary import parameters as check
from .._boundary.arrays import is_dask
from .._boundary.pipelines import last_step
from .._boundary.public import public
from .._boundary.series import read_series
from .._engine.collection import Collection
from .._engine.limits import check_all_pairs
from .._engine.metric import Metric
from .progress import counting

_SCORER_SAMPLE_SIZE = 2000
_FEWER_PAIRS = (
    "Give dtw_silhouette_score a sample_size, set a window, or use describe_clusters, which "
    "estimates each series' silhouette in linear time."
)
_SHUFFLE = (
    "If the rows are sorted by class, the default folds hold different classes and the "
    "score is meaningless: use cv=KFold(shuffle=True, random_state=0)."
)
# Cluster shares count as lopsided if they differ this much, and chance cannot explain it.
_LOPSIDED_SHARE, _LOPSIDED_CHANCE = 0.25, 1e-5


def _silhouettes(
    series: Collection, labels: np.ndarray, metric: Metric, n_jobs: int | None, verbose: Any
) -> np.ndarray:
    _, codes = np.unique(labels, return_inverse=True)
    if not 1 < codes.max() + 1 < len(series):
        raise ValueError(
            f"A silhouette needs 2 to {len(series) - 1} distinct labels among {len(series)} "
            f"series; got {codes.max() + 1}."
        )
    check_all_pairs(series, metric, _FEWER_PAIRS)
    with counting("silhouette", verbose, len(series) ** 2, "pairs") as advance:
        return silhouettes(closed_from_each_other(series, n_jobs), codes, metric, n_jobs, advance)


def _read(X: Any, labels: Any, metric: Metric, trailing_nan: Any) -> tuple[Collection, np.ndarray]:
    check.check_trailing_nan(trailing_nan)
    data = read_series(X, p=metric.p, trailing_nan=trailing_nan, gap_advice=None)
    return data.series, check.check_labels(labels, len(data))


@public
def dtw_silhouette_samples(
    X: Any,
    labels: Any,
    *,
    p: float = 2,
    window: float | None = None,
    penalty: float = 0,
    trailing_nan: str = "auto",
    n_jobs: int | None = None,
    verbose: int = 0,
) -> np.ndarray:
    """Return each series' silhouette under DTW, without holding the distance matrix.

    The time is quadratic in the number of series, and has a :doc:`limit </limits>`.
    :func:`describe_clusters` estimates the same values in linear time.

    Parameters
    ----------
    X : array of shape (n, length) or (n, length, n_channels), or list of series
        Series of any lengths. Gaps are closed from similar series.
    labels : array-like of shape (n,)
        Each series' cluster.
    p : float, default=2
        The power inside the distance, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float, default=0
        A cost that is added for each step off the diagonal, before the root is taken.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is a gap
        under headings that are dates, times or years, and padding otherwise.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show a progress bar.

    Returns
    -------
    ndarray of shape (n,)
        From -1 to 1. Under 0, a series is on average nearer to another cluster than to its
        own. A series that is alone in its cluster gets 0.

    Examples
    --------
    >>> from sklearn_dtw import dtw_silhouette_samples
    >>> dtw_silhouette_samples([[0, 1], [0, 0, 1], [5, 9]], ["low", "low", "high"])
    array([1., 1., 0.])
    """
    metric, n_jobs = check.check_metric(p, window, penalty), check.check_n_jobs(n_jobs)
    return _silhouettes(*_read(X, labels, metric, trailing_nan), metric, n_jobs, verbose)


@public
def dtw_silhouette_score(
    X: Any,
    labels: Any,
    *,
    p: float = 2,
    window: float | None = None,
    penalty: float = 0,
    sample_size: int | None = None,
    trailing_nan: str = "auto",
    n_jobs: int | None = None,
    verbose: int = 0,
    random_state: Any = None,
) -> float:
    """Return the mean silhouette under DTW, without holding the distance matrix.

    Parameters
    ----------
    X : array of shape (n, length) or (n, length, n_channels), or list of series
        Series of any lengths. Gaps are closed from similar series.
    labels : array-like of shape (n,)
        Each series' cluster.
    p : float, default=2
        The power inside the distance, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float, default=0
        A cost that is added for each step off the diagonal, before the root is taken.
    sample_size : int, default=None
        If given, score this many random series. The time is quadratic in their number,
        and has a :doc:`limit </limits>`.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is a gap
        under headings that are dates, times or years, and padding otherwise.
    n_jobs : int, default=None
        Threads to use.
    verbose : int, default=0
        If positive, show a progress bar.
    random_state : int or RandomState, default=None
        Makes the sample repeatable.

    Returns
    -------
    float
        From -1 to 1; higher is better.

    Examples
    --------
    >>> from sklearn_dtw import dtw_silhouette_score
    >>> dtw_silhouette_score([[0, 1], [0, 0, 1], [5, 9], [5, 9, 9]], [0, 0, 1, 1])
    1.0
    """
    metric, n_jobs = check.check_metric(p, window, penalty), check.check_n_jobs(n_jobs)
    size = check.check_count_or(None, "sample_size", sample_size)
    series, labels = _read(X, labels, metric, trailing_nan)
    rows = sample_rows(series, labels, size, check.check_rng(random_state))
    return float(_silhouettes(series.take(rows), labels[rows], metric, n_jobs, verbose).mean())


def check_fold(labels: np.ndarray, clusterer: Any) -> None:
    """Notice a fold that holds other clusters than the training rows did."""
    if (labels == labels[0]).all():
        raise ValueError(f"All {len(labels)} scored series fall in one cluster. {_SHUFFLE}")
    training = getattr(clusterer, "labels_", labels)
    names, codes = np.unique(np.concatenate([training, labels]), return_inverse=True)
    parts = np.split(codes, [len(training)])
    counts = np.array([np.bincount(part, minlength=len(names)) for part in parts])
    shares = counts / counts.sum(axis=1, keepdims=True)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chance = chdtrc(len(names) - 1, 2 * rel_entr(counts, expected).sum())  # the G-test
    if np.abs(shares[0] - shares[1]).sum() / 2 > _LOPSIDED_SHARE and chance < _LOPSIDED_CHANCE:
        warnings.warn(
            f"The scored series fall in other clusters than the training series. {_SHUFFLE}",
            UserWarning,
            stacklevel=3,
        )


@public
def dtw_silhouette_scorer(estimator: Any, X: Any, y: Any = None, *, penalty: float = 0) -> float:
    """Score a fitted clusterer by the silhouette of its labels, for ``scoring=``.

    So that candidates compare fairly, the score always uses ``p=2``, no window, gaps
    closed from similar series, and the same sample of at most 2,000 rows. It is taken
    on the series that reach the clusterer, so it cannot compare preprocessing steps.

    Shuffle the folds. If all of a fold falls in one cluster, this raises an error; if
    it falls in other clusters than the training rows, it warns.

    Parameters
    ----------
    estimator : clusterer or Pipeline
        A fitted estimator with ``predict``, or a Pipeline that ends in one.
    X : array or list of series
        The series to score.
    y : None
        Ignored.
    penalty : float, default=0
        A cost that is added for each step off the diagonal, the same for all candidates.
        Bind it with ``functools.partial(dtw_silhouette_scorer, penalty=0.2)``.

    Returns
    -------
    float
        From -1 to 1; higher is better.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV, KFold
    >>> from sklearn_dtw import DTWKMeans, dtw_silhouette_scorer
    >>> from sklearn_dtw.datasets import make_peaks
    >>> X, _ = make_peaks(60, random_state=0)
    >>> search = GridSearchCV(
    ...     DTWKMeans(random_state=0),
    ...     {"n_clusters": [2, 3, 4]},
    ...     scoring=dtw_silhouette_scorer,
    ...     cv=KFold(3, shuffle=True, random_state=0),
    ... )
    >>> search.fit(X).best_params_
    {'n_clusters': 2}
    """
    metric = check.check_metric(2, penalty=penalty)
    if is_dask(X):
        raise TypeError("The scorer does not take a Dask array: compute a sample of its rows.")
    estimator, X = last_step(estimator, X)
    trailing_nan = getattr(estimator, "trailing_nan", "auto")
    data = read_series(X, p=2, trailing_nan=trailing_nan, gap_advice=None)
    labels = np.asarray(estimator.predict(X))
    check_fold(labels, estimator)
    rows = sample_rows(data.series, labels, _SCORER_SAMPLE_SIZE, np.random.default_rng(0))
    series, n_jobs = data.series.take(rows).compact(), getattr(estimator, "n_jobs", None)
    return float(_silhouettes(series, labels[rows], metric, n_jobs, verbose=0).mean())
