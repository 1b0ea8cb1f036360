"""Slow, obvious references for each step of gap filling."""

import itertools

import numpy as np
from naive import as_series
from scipy.linalg import toeplitz


def interpolate(x):
    x, steps = as_series(x), np.arange(len(x))
    return np.column_stack([np.interp(steps, steps[~np.isnan(c)], c[~np.isnan(c)]) for c in x.T])


def bridge(x, guide):
    """Fill one channel along a guide, with dense algebra."""
    gaps, taps = np.isnan(x), np.array([1.0])
    forward = backward = interpolate(x - guide).ravel()
    weights, floor = np.where(gaps, 0.02, 1.0), 0
    for shrinkage in 1, 0.9, 0.9:
        forward, backward = forward[1:], backward[:-1]
        weights = np.minimum(weights[1:], weights[:-1])
        energy = weights @ (forward**2 + backward**2)
        floor = 1e-9 * energy if shrinkage == 1 else floor
        cross = weights @ (forward * backward)
        reflection = -2 * shrinkage * cross / (energy + floor) if floor else 0
        forward, backward = forward + reflection * backward, backward + reflection * forward
        taps = np.append(taps, 0) + reflection * np.append(0, taps[::-1])
    by_lag = np.append(np.correlate(taps, taps, "full")[3:], np.zeros(len(x)))
    precision = toeplitz(by_lag[: len(x)])
    known = precision[gaps][:, ~gaps] @ (x - guide)[~gaps]
    along_guide = guide[gaps] - np.linalg.solve(precision[gaps][:, gaps], known)
    runs = [len(list(run)) for is_gap, run in itertools.groupby(gaps) if is_gap]
    trust = np.array([size / (size + 1.5) for size in runs for _ in range(size)])
    filled = interpolate(x).ravel()
    filled[gaps] += trust * (along_guide - filled[gaps])
    return filled


def warp_times(x, path):
    """Return the smoothed time in the guide of each step, from (guide step, step) pairs."""
    steps, reach = np.arange(len(x)), max(int(0.035 * len(x)), 1)
    knots = np.union1d(np.flatnonzero(~np.isnan(x).all(axis=1)), steps[[0, -1]])
    times = [path[path[:, 1] == step, 0].mean() for step in knots]
    times[0], times[-1] = steps[[0, -1]]
    times = np.pad(np.interp(steps, knots, times), reach, "reflect", reflect_type="odd")
    return np.convolve(times, np.ones(2 * reach + 1) / (2 * reach + 1), "valid")
