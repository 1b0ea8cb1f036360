"""Slow, obvious references for each step of gap filling."""

import itertools
import statistics

import numpy as np
from naive import as_series
from scipy.linalg import companion, solve_discrete_lyapunov, toeplitz


def interpolate(x):
    x, steps = as_series(x), np.arange(len(x))
    return np.column_stack([np.interp(steps, steps[~np.isnan(c)], c[~np.isnan(c)]) for c in x.T])


def burg(residual):
    """Return the taps of one channel's autoregressive model."""
    taps, floor = np.array([1.0]), 0
    forward = backward = interpolate(residual).ravel()
    weights = np.where(np.isnan(residual), 0.02, 1.0)
    for shrinkage in [1, 0.9, 0.9][: len(residual) // 2]:
        forward, backward = forward[1:], backward[:-1]
        weights = np.minimum(weights[1:], weights[:-1])
        energy = weights @ (forward**2 + backward**2)
        floor = 1e-9 * energy if shrinkage == 1 else floor
        cross = weights @ (forward * backward)
        reflection = -2 * shrinkage * cross / (energy + floor) if floor else 0
        forward, backward = forward + reflection * backward, backward + reflection * forward
        taps = np.append(taps, 0) + reflection * np.append(0, taps[::-1])
    return taps


def bridge(x, guide):
    """Fill one channel along a guide: the conditional mean under the model's covariance."""
    gaps, guide = np.isnan(x), guide + np.nanmean(x - guide)
    taps = burg(x - guide)
    state = companion(np.append(taps, 0))
    shock = np.diag(np.arange(len(state)) == 0) * 1.0
    covariance = solve_discrete_lyapunov(state, shock)
    by_lag = [(np.linalg.matrix_power(state, lag) @ covariance)[0, 0] for lag in range(len(x))]
    table = toeplitz(by_lag)
    pull = np.linalg.solve(table[~gaps][:, ~gaps], (x - guide)[~gaps])
    return np.where(gaps, guide + table[:, ~gaps] @ pull, x)


def warp_times(x, path):
    """Return the smoothed time in the guide of each step, from (guide step, step) pairs."""
    steps, reach = np.arange(len(x)), max(int(0.035 * len(x)), 1)
    knots = np.union1d(np.flatnonzero(~np.isnan(x).all(axis=1)), steps[[0, -1]])
    times = [path[path[:, 1] == step, 0].mean() for step in knots]
    times[0], times[-1] = steps[[0, -1]]
    times = np.pad(np.interp(steps, knots, times), reach, "reflect", reflect_type="odd")
    return np.convolve(times, np.ones(2 * reach + 1) / (2 * reach + 1), "valid")


def runs_of_gaps(X):
    """Return (row, channel, first step, size) for each gap."""
    found = []
    for row, x in enumerate(X):
        for channel, values in enumerate(x.T):
            first = 0
            for is_gap, run in itertools.groupby(np.isnan(values)):
                size = len(list(run))
                found += [(row, channel, first, size)] * bool(is_gap)
                first += size
    return found


def in_shape_of(x, donor):
    """Move and scale a donor to a centred series' mean and spread over the observed steps."""
    seen = donor + 0 * x
    unseen = np.maximum(donor.var(axis=0) / 4 - np.nanvar(seen, axis=0), 0)
    gain = np.sqrt((np.nanvar(x, axis=0) + unseen) / (np.nanvar(seen, axis=0) + unseen))
    return gain * (donor - np.nanmean(seen, axis=0))


def nearest_donors(x, donors, worth, count):
    costs = [np.nansum((x - donor) ** 2) for donor in donors] / worth
    return np.array(donors)[np.argsort(costs)[:count]]


def own_shifts(x, heed, count):
    """Return the least costs of a centred series against its shifts, each over its worth."""
    padded, costs = np.pad(x, [(len(x), len(x)), (0, 0)], constant_values=np.nan), []
    for first in np.delete(np.arange(2 * len(x)), [0, len(x)]):
        costs.append(shift_cost(x, padded[first : first + len(x)], heed))
    return np.sort(costs)[:count]


def shift_cost(x, shifted, heed):
    worth = max((~np.isnan(shifted))[np.isnan(x)].mean(), 1e-6) ** 2
    return np.nansum(heed * (x - np.nan_to_num(shifted)) ** 2) / worth


def robust(weights, series):
    reach = np.array([np.abs(one).max() for one in series])
    usual = min(r for r in reach if weights[reach <= r].sum() > weights.sum() / 2)
    weights = weights * np.minimum(4 * usual / reach, 1) ** 4
    return weights / weights.sum()


def regressed(x, donors, worth, heed, ridge, fall_off):
    """Return the conditional mean under the donors' weighted mean and covariance, plus noise."""
    x, heed, donors = x.ravel(), heed.ravel(), donors.reshape(len(donors), -1)
    seen = ~np.isnan(x)
    costs = np.nansum(heed * (donors - x) ** 2, axis=1)
    costs += statistics.median_high(costs) * (2 / seen.sum()) ** 2
    weights = robust(worth / costs**fall_off, donors)
    mean, covariance = weights @ donors, np.cov(donors.T, aweights=weights, bias=True)
    size = heed @ covariance.diagonal() + np.nansum(heed * (x - mean) ** 2) / len(donors)
    noisy = covariance[seen][:, seen] + np.diag(ridge * size / heed[seen])
    return mean + covariance[:, seen] @ np.linalg.solve(noisy, (x - mean)[seen])


def shrunk(guide, x, plain):
    """Fit one channel's gain by least squares, with a prior at 1."""
    seen = ~np.isnan(x)
    guide, x = guide - guide[seen].mean(), x[seen]
    noise = np.var(x - np.polyval(np.polyfit(guide[seen], x, 1), guide[seen]))
    doubt = max(0.25 - plain[seen].var() / plain.var(), 0) * guide.var() + 4 * noise / len(x)
    prior = np.sqrt(doubt * len(x))
    (gain,) = np.linalg.lstsq(np.append(guide[seen], prior)[:, None], np.append(x, prior))[0]
    return np.clip(gain, 0, 1) * guide


def least_blended_error(products):
    """Try every set of methods."""
    errors = []
    for size in range(1, len(products) + 1):
        for chosen in itertools.combinations(range(len(products)), size):
            weights = np.linalg.solve(products[np.ix_(chosen, chosen)], np.ones(size))
            errors += [1 / weights.sum()] * bool((weights >= 0).all())
    return min(errors)


def kept_rising(filled, x):
    """Correct one channel, value by value."""
    steps, seen = range(len(x)), ~np.isnan(x)
    held = [
        np.clip(
            filled[t],
            max(x[: t + 1][seen[: t + 1]], default=-np.inf),
            min(x[t:][seen[t:]], default=np.inf),
        )
        for t in steps
    ]
    return [(max(held[: t + 1]) + min(held[t:])) / 2 for t in steps]


def template(X):
    """Fit a level for each series and a value for each step to one channel's observed values."""
    rows, steps = np.nonzero(~np.isnan(X))
    design = np.hstack([np.eye(len(X))[rows], np.eye(X.shape[1])[steps]])
    levels, shape = np.split(np.linalg.lstsq(design, X[rows, steps])[0], [len(X)])
    return shape + levels.mean()


def variations(X, count):
    """Return the leading principal directions of (series, step), each one deviation long."""
    variances, directions = np.linalg.eigh(np.cov(X.T, bias=True))
    return (directions[:, -count:] * np.sqrt(variances[-count:])).T[::-1]
