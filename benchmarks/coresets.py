"""Coreset error: the largest relative error of cost over 33 sets of centres."""

import numpy as np

from sklearn_dtw import (
    DTWCoresetSampler,
    DTWImputer,
    DTWKLMedian,
    DTWKMeans,
    DTWSimplifier,
    pairwise_dtw,
)

from .measure import show
from .sources import classes

SETS = ["Crop_TRAIN", "PenDigits", "MelbournePedestrian"]
SEEDS = range(20)


def probes(X, k, squared=False):
    """Return each row's loss (33, n) under random, seeded and fitted centres."""
    rng, p = np.random.default_rng(0), 2 if squared else 1
    kind = DTWKMeans if squared else DTWKLMedian
    center_sets = [kind(k, random_state=seed).fit(X).cluster_centers_ for seed in range(3)]
    simplifier = DTWSimplifier(center_sets[0].shape[1], p=p).fit(X[:1])

    def losses(centers):
        return pairwise_dtw(centers, X, p=p).min(axis=0) ** p

    for _ in range(15):
        center_sets.append(simplifier.transform(X[rng.choice(len(X), k, replace=False)]))
        seeded, scores = [], np.full(len(X), 1e300 / len(X))
        for _ in range(k):
            seeded += [*simplifier.transform(X[rng.choice(len(X), 1, p=scores / scores.sum())])]
            scores = np.minimum(scores, losses(seeded[-1:]))
        center_sets.append(seeded)
    return np.array([losses(centers) for centers in center_sets])


def error(losses, rows, weights):
    return float(np.abs(losses[:, rows] @ weights / losses.sum(axis=1) - 1).max())


def sampler_error(losses, sampler):
    return error(losses, sampler.sample_indices_, sampler.sample_weight_)


def _complete_sets(sources):
    for data in sources.sets(SETS):
        yield data.name, DTWImputer(trailing_nan="missing").fit_transform(data.X), data.y, data.k


def epsilons(sources):
    """the 19th of 20 seeds' errors, as a share of epsilon"""
    show("set, epsilon", "draws", "median cost", "means cost", "independent")
    for name, X, _, k in _complete_sets(sources):
        tables = probes(X, k), probes(X, k, squared=True)
        for epsilon in 0.2, 0.12, 0.05, 0.02:
            errors = []
            for seed in SEEDS:
                sampler = DTWCoresetSampler(k, epsilon=epsilon, random_state=seed).fit(X)
                n_draws, row = len(sampler.coreset_), [sampler_error(t, sampler) for t in tables]
                sampler.set_params(sampling="independent").fit(X)
                errors.append([*row, max(sampler_error(t, sampler) for t in tables)])
            show(f"{name}, {epsilon}", n_draws, *np.sort(errors, axis=0)[-2] / epsilon)


def _with_far_series(spread):
    X, _ = classes(5000, 60, k=6)
    rng = np.random.default_rng(1)
    X[::500] += 100 + spread * rng.standard_normal((10, 6, 1)).repeat(10, axis=1)
    return X


def against_uniform(sources):
    """mean error at 500 draws"""
    show("set", "coreset", "uniform", "ratio")
    cases = [(name, X, k) for name, X, _, k in _complete_sets(sources)]
    cases += [("10 far series, together", _with_far_series(0), 6)]
    cases += [("10 far series, scattered", _with_far_series(100), 6)]
    cases += [("10 far series, scattered, k = 16", _with_far_series(100), 16)]
    for name, X, k in cases:
        losses, rng = probes(X, k), np.random.default_rng(0)
        samplers = (DTWCoresetSampler(k, coreset_size=500, random_state=seed) for seed in SEEDS)
        ours = np.mean([sampler_error(losses, sampler.fit(X)) for sampler in samplers])
        weights = np.full(500, len(X) / 500)
        uniform = np.mean([error(losses, rng.choice(len(X), 500), weights) for _ in range(200)])
        show(name, ours, uniform, ours / uniform)


def streaming(sources):
    """mean error at 300 draws, from 100 batches in class order"""
    show("set", "streamed", "one shot", "ratio")
    for name, X, y, k in _complete_sets(sources):
        X = X[np.argsort(y, stable=True)]
        losses, errors = probes(X, k), []
        for seed in range(10):
            sampler = DTWCoresetSampler(k, coreset_size=300, random_state=seed)
            for batch in np.array_split(X, 100):
                sampler.partial_fit(batch)
            errors.append([sampler_error(losses, sampler), sampler_error(losses, sampler.fit(X))])
        streamed, one_shot = np.mean(errors, axis=0)
        show(name, streamed, one_shot, streamed / one_shot)


TABLES = [epsilons, against_uniform, streaming]
