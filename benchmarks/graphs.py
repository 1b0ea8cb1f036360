"""Time and memory of spectral clustering and the classifier.

The peers would take hours on all sets, so they are timed on a part, which is then scaled.
"""

import resource
import time

import numpy as np
from aeon.clustering import KASBA
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWKNeighborsClassifier, DTWSpectralClustering

from . import peers
from .accuracy import archive
from .measure import show
from .sources import classes

# Every fourth set by name is timed.
_EVERY = 4
# KASBA runs on series that are thinned to about this many steps, and its time is scaled by
# the cells. The 1-NN runs on this many queries and training series.
_KASBA_STEPS, _QUERIES, _TRAINING = 64, 2, 40


def _seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def _compare(sources, ours, theirs):
    sets = sorted(archive(sources), key=lambda data: data.name)[::_EVERY]
    warm_up = sets[0]._replace(X=sets[0].X[:40, :40], y=np.arange(40) % 2, n_train=20)
    ours(warm_up), theirs(warm_up)
    show("set", "seconds", "peer", "speed-up")
    totals = [0.0, 0.0]
    for data in sets:
        own, other = min(ours(data), ours(data)), theirs(data)  # the first may compile
        show(data.name, own, other, other / own)
        totals = [totals[0] + own, totals[1] + other]
    show("total", *totals, totals[1] / totals[0])


def clusterer(sources):
    """DTWSpectralClustering against aeon's KASBA(distance="dtw"), which is scaled"""

    def kasba(data):
        short = data.X[:, :: max(data.X.shape[1] // _KASBA_STEPS, 1)]
        model = KASBA(data.k, distance="dtw", random_state=0)
        return (
            _seconds(model.fit, peers.channels_first(short))
            * (data.X.shape[1] / short.shape[1]) ** 2
        )

    _compare(sources, lambda data: _seconds(DTWSpectralClustering(data.k).fit, data.X), kasba)


def classifier(sources):
    """DTWKNeighborsClassifier's fit and predict against aeon's DTW 1-NN, which is scaled"""

    def ours(data):
        train, test = data.X[: data.n_train], data.X[data.n_train :]
        model = DTWKNeighborsClassifier()
        return _seconds(model.fit, train, data.y[: data.n_train]) + _seconds(model.predict, test)

    def aeon(data):
        n = min(data.n_train, _TRAINING)
        call = peers.nearest_neighbor(data.X[:n], np.arange(n) % 2, data.X[-_QUERIES:], None)[
            "aeon"
        ]
        return _seconds(call) * data.n_train / n * (len(data.X) - data.n_train) / _QUERIES

    _compare(sources, ours, aeon)


def many_series(sources):
    """100,000 series of 128 steps; run alone, since the memory is the process's peak"""
    X, y = classes(100_000, 128)
    model = DTWSpectralClustering(8, random_state=0)
    model.fit(X[:100]).predict(X[:8])
    seconds = _seconds(model.fit, X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    show("case", "seconds", "GB", "index")
    show("8 groups", seconds, peak, adjusted_rand_score(y, model.labels_))


TABLES = [clusterer, classifier, many_series]
