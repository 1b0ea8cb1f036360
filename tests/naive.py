"""Slow, obvious references for the fast routines."""

import itertools
import math
from fractions import Fraction

import numpy as np
from scipy.optimize import minimize


def as_series(x):
    return np.asarray(x, dtype=float).reshape(len(x), -1)


def in_band(i, j, n, m, window):
    if window is None:
        return True
    radius = window if isinstance(window, int) else math.ceil(Fraction(str(window)) * max(n, m))
    return min(m - n, 0) - radius <= j - i <= max(m - n, 0) + radius


def table(x, y, p=2, window=None, penalty=0.0):
    """NaN in y costs nothing, and a step off the diagonal costs the penalty."""
    x, y = as_series(x), as_series(y)
    n, m = len(x), len(y)
    cells = (np.sqrt(np.nansum((x[:, None] - y[None]) ** 2, axis=2)) ** p).tolist()
    total = [[math.inf] * (m + 1) for _ in range(n + 1)]
    total[0][0] = 0.0
    for i, j in itertools.product(range(n), range(m)):
        if in_band(i, j, n, m, window):
            before = total[i][j], total[i][j + 1] + penalty, total[i + 1][j] + penalty
            total[i + 1][j + 1] = cells[i][j] + min(before)
    return np.array(total)


def dtw(x, y, p=2, window=None, penalty=0.0):
    return table(x, y, p, window, penalty)[-1, -1] ** (1 / p)


def dtw_path(x, y, p=2, window=None):
    total = table(x, y, p, window)
    path = [(len(x), len(y))]
    while path[-1] != (1, 1):
        i, j = path[-1]
        path.append(min([(i - 1, j - 1), (i - 1, j), (i, j - 1)], key=total.__getitem__))
    return np.array(path[::-1]) - 1


def path_distance(x, y, path, p=2):
    norms = np.linalg.norm(as_series(x)[path[:, 0]] - as_series(y)[path[:, 1]], axis=1)
    return (norms**p).sum() ** (1 / p)


def pairwise(X, Y, p=2, window=None, penalty=0.0):
    return np.array([[dtw(x, y, p, window, penalty) for y in Y] for x in X])


def aligned_sums(center, X, weights, window=None):
    """Return the weighted sum of the values aligned to each step, and their weight."""
    sums, counts = np.zeros(center.shape), np.zeros((len(center), 1))
    for x, weight in zip(X, weights, strict=True):
        for j, i in dtw_path(x, center, 2, window):
            sums[i] += weight * as_series(x)[j]
            counts[i] += weight
    return sums, counts


def mm_step(center, X, weights, window=None):
    sums, counts = aligned_sums(center, X, weights, window)
    return sums / counts


def point_cost(points, p, weights=1.0):
    """Return the least weighted sum of p-th powers of distances to one point."""

    def cost(center):
        return (weights * np.linalg.norm(points - center, axis=1) ** p).sum()

    options = {"xatol": 1e-9, "fatol": 1e-12}
    found = minimize(cost, points.mean(axis=0), method="Nelder-Mead", options=options)
    return min(found.fun, *map(cost, points))


def simplification_distance(x, length, p):
    """Try every way to cut the series into `length` runs."""
    x = as_series(x)
    spans = itertools.combinations(range(len(x) + 1), 2)
    costs = {(a, b): point_cost(x[a:b], p) for a, b in spans}
    cuttings = itertools.combinations(range(1, len(x)), min(length, len(x)) - 1)
    least = min(
        sum(costs[run] for run in itertools.pairwise([0, *cuts, len(x)])) for cuts in cuttings
    )
    return least ** (1 / p)


def closure(distances):
    shortest = np.array(distances, dtype=float)
    for via, start, end in itertools.product(range(len(shortest)), repeat=3):
        shortest[start, end] = min(shortest[start, end], shortest[start, via] + shortest[via, end])
    return shortest


def k_median_cost(distances, weights, chosen):
    return weights @ distances[:, list(chosen)].min(axis=1)


def best_k_median_cost(distances, weights, k):
    choices = itertools.combinations(range(distances.shape[1]), k)
    return min(k_median_cost(distances, weights, chosen) for chosen in choices)


def resample(x, length, repeats=False):
    fine = np.repeat(x, length, axis=0).reshape(length, len(x), -1)
    if length < len(x):
        return fine.mean(axis=1)
    if repeats:
        return fine[:, 0]
    times = np.linspace(0, len(x) - 1, length)
    return np.column_stack([np.interp(times, np.arange(len(x)), channel) for channel in x.T])
