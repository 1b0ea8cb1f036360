"""Whether the clusterers find the groups that are there, and at what price."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import adjusted_rand_score

import sklearn_dtw as sd

from .accuracy import HELD_OUT, TUNING
from .measure import once, seconds, show

_LENGTH = 64


def clean_groups(k, size, n_channels, is_ragged, seed):
    """Return warped, slightly noisy copies of k smooth random shapes, and their labels."""
    rng, y = np.random.default_rng(seed), np.repeat(range(k), size)
    shapes = gaussian_filter1d(rng.standard_normal((k, _LENGTH, n_channels)), 3, axis=1)
    grid, X = np.linspace(0, 1, _LENGTH), []
    for shape in sd.SeriesScaler().fit_transform(shapes)[y]:
        times = np.linspace(0, 1, rng.integers(48, 80) if is_ragged else _LENGTH)
        times += 0.03 * rng.standard_normal() * np.sin(np.pi * times)
        x = np.column_stack([np.interp(times, grid, channel) for channel in shape.T])
        X.append(x + 0.03 * rng.standard_normal(x.shape))
    return X, y


def clean(sources):
    """share of fits that give every clean group a cluster, for 1 and 3 channels, ragged or not"""
    show("clusters", "fits", "DTWKMeans", "DTWKLMedian")
    for k, n_seeds in (2, 10), (5, 10), (20, 5), (50, 2), (200, 1):
        found = []
        for n_channels, is_ragged, seed in np.ndindex(2, 2, n_seeds):
            X, y = clean_groups(k, 10, 1 + 2 * n_channels, is_ragged, seed)
            fits = [kind(k, random_state=seed).fit(X) for kind in (sd.DTWKMeans, sd.DTWKLMedian)]
            majorities = [{np.bincount(f.labels_[y == c]).argmax() for c in range(k)} for f in fits]
            found.append([len(labels) == k for labels in majorities])
        show(k, len(found), *np.mean(found, axis=0))


def cycles(sources):
    """three shapes of 100 cycles in 2,000 steps"""
    show("clusterer", "seconds", "index", "centre length")
    rng, y, phase = np.random.default_rng(0), np.arange(90) % 3, np.arange(2000) * np.pi / 10
    shapes = np.array([np.sin(phase), np.sign(np.sin(phase + 0.1)), np.exp(3 * np.sin(phase) - 2)])
    X = shapes[y] + 0.1 * rng.standard_normal((90, 2000))
    for kind in sd.DTWKMeans, sd.DTWKLMedian:
        model = kind(3, random_state=0)
        time = seconds(lambda model=model: model.fit(X))
        show(kind.__name__, time, adjusted_rand_score(y, model.labels_), model.center_length_)


def many(sources):
    """1,000 clusters among 10,000 series"""
    X, y = clean_groups(1000, 10, 1, False, 0)
    sd.DTWKMeans(20).fit(X[:200])
    time, model = once(sd.DTWKMeans(1000, random_state=0).fit, X)
    show("seconds, index", time, adjusted_rand_score(y, model.labels_))


def _compare(data_sets, models):
    rows = []
    for data in data_sets:
        X = sd.SeriesScaler().fit_transform(data.X)
        for make in models if not rows else []:
            make(3).fit(X[:40])
        fits = [once(make(data.k).fit_predict, X) for make in models]
        rows.append([(adjusted_rand_score(data.y, labels), time) for time, labels in fits])
    return np.mean(rows, axis=0)[:, 0], np.sum(rows, axis=0)[:, 1]


def clusterers(sources):
    """all five with default settings, on the held-out sets of at most 200,000 values"""
    seeded = sd.DTWSpectralClustering, sd.DTWKMeans, sd.DTWKLMedian, sd.DTWKMedoids
    models = [lambda k, kind=kind: kind(k, random_state=0) for kind in seeded]
    models.append(sd.DTWAgglomerativeClustering)
    small = [data for data in sources.sets(HELD_OUT) if data.X.size <= 200_000]
    show(f"clusterer, {len(small)} sets", "mean index", "seconds in all")
    for make, *figures in zip(models, *_compare(small, models), strict=True):
        show(type(make(2)).__name__, *figures)


def medians(sources):
    """the mean adjusted Rand index of DTWKLMedian on all sets, for two seeds"""
    models = [lambda k, seed=seed: sd.DTWKLMedian(k, random_state=seed) for seed in range(2)]
    show("mean index", *_compare(sources.sets(TUNING + HELD_OUT), models)[0])


TABLES = [clean, cycles, many, clusterers, medians]
