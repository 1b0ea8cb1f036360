"""Time and memory of every call when one size of its input is ten times the usual."""

import tracemalloc
from functools import partial

import numpy as np
from sklearn.base import clone

import sklearn_dtw as sd

from .gaps import hide_stretches
from .measure import once, seconds, show
from .sources import classes

USUAL = {"rows": 1000, "length": 32, "channels": 1, "k": 8}


def _calls(rows, length, channels, k):
    """Yield (name, call, whether k matters to it)."""
    X, y = classes(rows, length, n_channels=channels)
    gappy = hide_stretches(X, np.random.default_rng(0))
    # The slower calls get a fifth or a tenth of the rows.
    few, few_gappy, fewer = X[: rows // 5], gappy[: rows // 5], X[: rows // 10]
    options = {"trailing_nan": "missing", "random_state": 0}
    for kind in sd.DTWKMeans, sd.DTWKLMedian:
        name, fitted = kind.__name__, kind(k, n_init=1, max_iter=1, **options).fit(X[:200])
        yield f"{name}.fit", partial(kind(k, **options).fit, X), True
        yield f"{name}.fit, gaps", partial(kind(k, **options).fit, gappy), True
        yield f"{name}.predict", partial(fitted.predict, X), True
        yield f"{name}.fill_gaps", partial(fitted.fill_gaps, few_gappy), True
    yield "DTWCoresetSampler", partial(sd.DTWCoresetSampler(k, **options).fit, X), True
    yield "DTWImputer", partial(sd.DTWImputer(**options).fit_transform, few_gappy), False
    yield "DTWSimplifier", partial(sd.DTWSimplifier().fit_transform, X), False
    yield "SeriesScaler", partial(sd.SeriesScaler().fit_transform, X), False
    yield "dtw_mean", partial(sd.dtw_mean, X, random_state=0), False
    yield "dtw_median", partial(sd.dtw_median, few, random_state=0), False
    yield "neighbour graph", partial(sd.DTWKNeighborsTransformer().fit_transform, few), False
    yield "pairwise_dtw", partial(sd.pairwise_dtw, few), False
    yield "dtw_silhouette_score", partial(sd.dtw_silhouette_score, few, y[: len(few)]), False
    yield "DTWKMedoids.fit", partial(sd.DTWKMedoids(k, random_state=0).fit, few), True
    yield "DTWAgglomerativeClustering.fit", partial(sd.DTWAgglomerativeClustering(k).fit, few), True
    spectral = sd.DTWSpectralClustering(k, random_state=0)
    yield "DTWSpectralClustering.fit", partial(clone(spectral).fit, fewer), True
    yield "DTWSpectralClustering.predict", partial(spectral.fit(X[:100]).predict, few), True
    classifier, classes_of = sd.DTWKNeighborsClassifier(), y[: len(fewer)]
    yield "DTWKNeighborsClassifier.fit", partial(clone(classifier).fit, fewer, classes_of), False
    classifier.fit(X[:100], y[:100])
    yield "DTWKNeighborsClassifier.predict", partial(classifier.predict, few), False
    yield "dtw_modularity_score", partial(_modularity, fewer, classes_of), False
    yield "dtw_profile", partial(sd.dtw_profile, X), False
    yield "describe_clusters", partial(sd.describe_clusters, fitted, few, n_refits=1), True


def _modularity(X, labels):
    """Score series that are new each time, since the latest graphs are kept."""
    return sd.dtw_modularity_score(X + np.random.default_rng().random(), labels)


def _peak(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def tenfold(sources):
    """against 1,000 series (slower calls: 200 or 100) of 32 steps, one channel and k = 8"""
    usual = {name: (seconds(call), _peak(call)) for name, call, _ in _calls(**USUAL)}
    for size, value in USUAL.items():
        show(f"ten times the {size}", "seconds", "time ratio", "peak MiB", "peak ratio")
        for name, call, uses_k in _calls(**USUAL | {size: 10 * value}):
            if uses_k or size != "k":
                peak = _peak(call)  # also warms up
                time, _ = once(call)
                show(f"  {name}", time, time / usual[name][0], peak / 2**20, peak / usual[name][1])


TABLES = [tenfold]
