"""Generated inputs that several test modules use."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)
radii_or_fractions = st.integers(0, 4) | st.sampled_from([0.0, 0.07, 0.3, 1.0, 100])
windows = st.none() | radii_or_fractions
# These straddle the 8 lanes, and strips of 3 and of 8 rows.
lengths = st.sampled_from([1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 25])
length_lists = st.lists(lengths, min_size=1, max_size=18)


def walks(rng, lengths, n_channels=1):
    return [rng.standard_normal((length, n_channels)).cumsum(axis=0) for length in lengths]


def warped_classes(rng, n=90, k=3, length=40, noise=0.03):
    """Return well-separated classes (n, length), randomly warped, and their labels."""
    labels = rng.permutation(n) % k
    knots = np.cumsum(rng.uniform(0.7, 1.3, (n, 4)), axis=1)
    grid = np.linspace(0, 1, length)
    times = np.array([np.interp(grid, np.linspace(0, 1, 5), [0, *row / row[-1]]) for row in knots])
    phases = 2 * np.pi * labels[:, None] / k
    X = np.sin(2 * np.pi * times + phases) + 2 * np.cos(phases) * (times - 0.5)
    return X + 1.5 * np.sin(phases) + noise * rng.standard_normal(X.shape), labels


def with_stretches_hidden(rng, X, share=0.2, every=2):
    gappy, size = X.copy(), int(share * X.shape[1])
    for row in gappy[::every]:
        start = rng.integers(0, X.shape[1] - size)
        row[start : start + size] = np.nan
    return gappy


def unpadded(array):
    return [one[~np.isnan(one).all(axis=1)] for one in array]
