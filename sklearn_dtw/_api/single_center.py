"""The mean and the median of a group of series."""

from typing import Any

import numpy as np

from .._algorithms import single_center
from .._algorithms.job import Job
from .._algorithms.kmeans.updates import default_mean_length
from .._algorithms.weighted import Weighted, canonical
from .._boundary import parameters as check
from .._boundary.public import public
from .._boundary.series import check_comparable, read_one, read_series
from .._boundary.weighted_series import unwrap
from .._engine.limits import check_alignments
from .._engine.resampling import resampled


def _prepare(
    X: Any, sample_weight: Any, init: Any, length: Any, job: Job
) -> tuple[Weighted, np.ndarray | None, int]:
    """Return the distinct series, the given start if any, and the result's length."""
    length = check.check_count_or(None, "length", length)
    X, multipliers = unwrap(X)
    inputs = {"X": read_series(X)} | ({} if init is None else {"init": read_one(init, "init")})
    check_comparable(job.metric.p, **inputs)
    series = inputs["X"].series
    weights = check.combined_weights(sample_weight, multipliers, len(series))
    data, _ = canonical(series, check.check_some_weight(weights))
    start = None if init is None else inputs["init"].series
    length = length or (default_mean_length(data, job.metric) if start is None else len(start[0]))
    check_alignments(data.series.lengths, length, job.metric)
    return data, None if start is None else resampled(start, length, repeats=True)[0], length


@public
def dtw_mean(
    X: Any,
    *,
    method: str = "ssg",
    sample_weight: Any = None,
    init: Any = None,
    length: int | None = None,
    window: float | None = None,
    penalty: float = 0,
    n_init: int = 4,
    max_iter: int = 50,
    tol: float = 0.001,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> np.ndarray:
    """Return a series with a low weighted sum of squared DTW distances to a group.

    Parameters
    ----------
    X : array of shape (n, length) or (n, length, n_channels), or list of series
        Series of any lengths. Trailing NaN is padding; a gap is an error.
    method : {"ssg", "mm"}, default="ssg"
        Stochastic subgradient steps, or majorize-minimize (MM) steps alone, as in DBA.
        Subgradient epochs on all series end with one MM step. Over 8,000 distinct series,
        and without `init`, they run on a sample, and up to `max_iter` MM steps run on all.
    sample_weight : array-like of shape (n,), default=None
        Non-negative weights.
    init : series, default=None
        Where to start. By default, from random members.
    length : int, default=None
        Steps in the mean. By default, those of `init`, or as in :class:`DTWKMeans`.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    penalty : float, default=0
        A cost that is added for each step off the diagonal, before the root is taken.
    n_init : int, default=4
        Random starts to compare on one sample. Ignored with `init`.
    max_iter : int, default=50
        The most epochs or steps.
    tol : float, default=0.001
        Stop once the cost falls by less than this share an epoch or step.
    n_jobs : int, default=None
        Threads to use. The result does not depend on it.
    random_state : int or RandomState, default=None
        Makes the result repeatable.

    Returns
    -------
    ndarray of shape (length, n_channels)
        The mean.

    Examples
    --------
    >>> from sklearn_dtw import dtw_mean
    >>> dtw_mean([[0, 4, 0, 0], [0, 0, 6, 0]], init=[0, 4, 0], method="mm").ravel()
    array([0., 5., 0.])
    """
    is_ssg = check.check_choice("method", method, "ssg", "mm") == "ssg"
    effort = check.check_effort(n_init, max_iter, tol)
    job = check.check_job(check.check_metric(2, window, penalty), random_state, n_jobs)
    mean = single_center.ssg_mean if is_ssg else single_center.mm_mean
    return mean(*_prepare(X, sample_weight, init, length, job), effort, job)


@public
def dtw_median(
    X: Any,
    *,
    p: float = 1,
    sample_weight: Any = None,
    init: Any = None,
    length: int | None = None,
    window: float | None = None,
    n_init: int = 4,
    max_iter: int = 50,
    tol: float = 0.001,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> np.ndarray:
    """Return a series with a low weighted sum of DTW distances to a group.

    Unlike the mean, it stays with the majority when some series are far away.

    Parameters
    ----------
    X : array of shape (n, length) or (n, length, n_channels), or list of series
        Series of any lengths. Trailing NaN is padding; a gap is an error.
    p : float, default=1
        The power inside the distance, at least 1.
    sample_weight : array-like of shape (n,), default=None
        Non-negative weights.
    init : series, default=None
        Where to start. By default, from random members.
    length : int, default=None
        Steps in the median. By default, those of `init`, or as in :class:`DTWKMeans`.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series of each pair.
    n_init : int, default=4
        Random starts to compare on one sample. Ignored with `init`.
    max_iter : int, default=50
        The most steps.
    tol : float, default=0.001
        Stop once a step lowers the cost by less than this share.
    n_jobs : int, default=None
        Threads to use. The result does not depend on it.
    random_state : int or RandomState, default=None
        Makes the result repeatable.

    Returns
    -------
    ndarray of shape (length, n_channels)
        The median.

    Examples
    --------
    >>> from sklearn_dtw import dtw_median
    >>> dtw_median([[0, 3], [1, 4], [2, 900]], init=[0, 3]).ravel()
    array([1., 4.])
    """
    effort = check.check_effort(n_init, max_iter, tol)
    job = check.check_job(check.check_metric(p, window), random_state, n_jobs)
    return single_center.median(*_prepare(X, sample_weight, init, length, job), effort, job)
