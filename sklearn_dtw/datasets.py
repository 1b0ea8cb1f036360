"""Small data sets for examples and tests. None needs a download."""

from typing import Any

import numpy as np

from ._boundary.parameters import check_count, check_number, check_rng

__all__ = ["load_trace", "make_peaks"]


def load_trace() -> tuple[np.ndarray, np.ndarray]:
    """Return Trace: 200 simulated instrument transients of a nuclear plant, in 4 classes.

    The data is by D. Roverso, from the UCR archive, and is read from tslearn's copy.

    Returns
    -------
    X : ndarray of shape (200, 275, 1)
        The archive's training series, then its test series.
    y : ndarray of shape (200,)
        The classes, 1 to 4.

    Examples
    --------
    >>> from sklearn_dtw.datasets import load_trace
    >>> X, y = load_trace()
    >>> X.shape
    (200, 275, 1)
    """
    from tslearn.datasets import CachedDatasets  # slow to import

    X_train, y_train, X_test, y_test = CachedDatasets().load_dataset("Trace")
    return np.concatenate([X_train, X_test]), np.concatenate([y_train, y_test]).astype(int)


def make_peaks(
    n_samples: int = 100, length: int = 100, *, noise: float = 0.02, random_state: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return series with one or two peaks at random times, as in Schultz's "DTW Mean".

    The classes are plain to DTW and invisible to the Euclidean distance.

    Parameters
    ----------
    n_samples : int, default=100
        The number of series. Half are of each class, in random order.
    length : int, default=100
        Steps in each series, at least 20.
    noise : float, default=0.02
        The standard deviation of the noise. A peak has height 1.
    random_state : int or RandomState, default=None
        Makes the data repeatable.

    Returns
    -------
    X : ndarray of shape (n_samples, length, 1)
        The series.
    y : ndarray of shape (n_samples,)
        0 for one peak, and 1 for two.

    Examples
    --------
    >>> from sklearn_dtw.datasets import make_peaks
    >>> X, y = make_peaks(10, 50, random_state=0)
    >>> X.shape, int(y.sum())
    ((10, 50, 1), 5)
    """
    n, length = check_count("n_samples", n_samples), check_count("length", length, 20)
    noise, rng = check_number("noise", noise), check_rng(random_state)
    y = rng.permutation(n) % 2
    # Two peaks are kept apart, so that they never merge into one.
    separation = y * rng.uniform(0.2, 0.6, n)
    first = rng.uniform(0.1, 0.9 - separation)
    peaks = np.rint(np.array([first, first + separation]) * (length - 1))
    offsets = np.abs(np.arange(length) - peaks[:, :, None]).min(axis=0) / (0.025 * length)
    X = np.exp(-(offsets**2) / 2) + noise * rng.standard_normal((n, length))
    return X[:, :, None], y
