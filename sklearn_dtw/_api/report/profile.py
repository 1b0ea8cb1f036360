"""The typical curve of a group of series."""

from typing import Any

import numpy as np

from ..._algorithms.report.profile import profile
from ..._algorithms.weighted import canonical
from ..._boundary import parameters as check
from ..._boundary.arrays import as_floats
from ..._boundary.public import public
from ..._boundary.series import read_series
from ..._boundary.weighted_series import unwrap


def check_quantiles(quantiles: Any) -> np.ndarray:
    shares = as_floats(quantiles, "quantiles").astype(np.float64)
    if shares.ndim != 1 or not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"quantiles must be a list of numbers from 0 to 1; got {quantiles!r}.")
    return shares


@public
def dtw_profile(
    X: Any,
    *,
    quantiles: Any = (0.1, 0.9),
    sample_weight: Any = None,
    window: float | None = None,
    trailing_nan: str = "auto",
    n_jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return a curve that looks like a group's members, and quantile bands around it.

    The members are aligned along smooth warps and averaged. A peak keeps its height and
    width, and stands at the members' mean time. Show this curve; to measure distances to a
    group, use :func:`dtw_mean`. See :ref:`profiles`.

    Parameters
    ----------
    X : array of shape (n, length) or (n, length, n_channels), or list of series
        Series of any lengths, with or without gaps. Of more than 2,000 distinct series, a
        fixed sample of that size is used.
    quantiles : list of float, default=(0.1, 0.9)
        The quantiles of the aligned members to return, each from 0 to 1.
    sample_weight : array-like of shape (n,), default=None
        Non-negative weights. A whole weight equals repeating the row.
    window : int or float, default=None
        How far a member may be moved in time: a radius, or a fraction of the length.
    trailing_nan : {"auto", "padding", "missing"}, default="auto"
        Whether NaN at the end of a series is padding or a gap. With "auto" it is a gap
        under headings that are dates, times or years, and padding otherwise.
    n_jobs : int, default=None
        Threads to use. The result does not depend on it.

    Returns
    -------
    curve : ndarray of shape (length, n_channels)
        As long as the median member. It is NaN where no member has a value.
    bands : ndarray of shape (len(quantiles), length, n_channels)
        The quantiles at each step of the curve.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_dtw import dtw_profile
    >>> X = [np.exp(-((np.arange(100) - time) ** 2) / 50) for time in (30, 40, 80)]
    >>> curve, bands = dtw_profile(X)
    >>> int(curve.argmax()), round(float(curve.max()), 1), bands.shape
    (50, 1.0, (2, 100, 1))
    """
    shares, metric = check_quantiles(quantiles), check.check_metric(2, window)
    check.check_trailing_nan(trailing_nan)
    n_jobs, (X, multipliers) = check.check_n_jobs(n_jobs), unwrap(X)
    series = read_series(X, p=2, trailing_nan=trailing_nan, gap_advice=None).series
    weights = check.combined_weights(sample_weight, multipliers, len(series))
    data, _ = canonical(series, check.check_some_weight(weights))
    curve, bands = profile(data, shares, metric, n_jobs)
    return curve, bands
