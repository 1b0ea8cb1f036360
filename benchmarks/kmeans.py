"""Whole k-means fits and predictions against the peers."""

from collections import defaultdict
from functools import partial

import numpy as np
from aeon.clustering import KASBA
from tslearn.clustering import TimeSeriesKMeans

from sklearn_dtw import DTWKMeans, pairwise_dtw

from . import peers
from .measure import geometric_mean, once, seconds, show, show_means
from .sources import classes

SETS = """ItalyPowerDemand Plane SyntheticControl Trace ECG200 GunPoint CBF SwedishLeaf Epilepsy
PenDigits GesturePebbleZ1""".split()  # noqa: SIM905
# No constant of the product was chosen on these.
HELD_OUT = """Beef BeetleFly Coffee ECGFiveDays FaceFour GunPointAgeSpan Lightning7 Meat
MedicalImages ProximalPhalanxOutlineCorrect ProximalPhalanxTW SmoothSubspace Strawberry TwoLeadECG
TwoPatterns_TRAIN""".split()  # noqa: SIM905


def _ours(data, seed):
    time, model = once(DTWKMeans(data.k, random_state=seed).fit, data.X)
    return time, model.inertia_


def _kasba(data, seed):
    model = KASBA(data.k, distance="dtw", random_state=seed)
    time, _ = once(model.fit, peers.channels_first(data.X))
    costs = pairwise_dtw(model.cluster_centers_.transpose(0, 2, 1), data.X) ** 2
    return time, costs.min(axis=0).sum()


def _best_recorded(sources, data, default=np.nan):
    recorded = defaultdict(list)
    for row in sources.figures("kmeans_peers.csv", data.name):
        recorded[row["peer"]].append(float(row["inertia"]))
    return min(map(np.mean, recorded.values()), default=default)


def _compare(sources, names):
    show("set", "seconds", "speed-up", "/ KASBA", "/ best peer")
    rows = []
    for data in sources.sets(names):
        small = data._replace(X=data.X[:30], y=np.arange(30) % 2)
        _ours(data, 0)
        time, inertia = np.mean([_ours(data, seed) for seed in range(10)], axis=0)
        peer_time = peer_inertia = best = np.nan
        if not np.isnan(data.X).any():
            _kasba(small, 0)
            peer_time, peer_inertia = np.mean([_kasba(data, seed) for seed in range(3)], axis=0)
        best = _best_recorded(sources, data, peer_inertia)
        rows.append([peer_time / time, inertia / peer_inertia, inertia / best])
        show(data.name, time, *rows[-1])
    show("geometric mean", "", *map(geometric_mean, zip(*rows, strict=True)))


def fits(sources):
    """default fits against KASBA's time, and inertia ratios (means over seeds)"""
    _compare(sources, SETS)


def held_out(sources):
    """the same on other sets, where KASBA is the only peer measured"""
    _compare(sources, HELD_OUT)


def ten_fits(sources):
    """n_init=10: inertia over the best recorded peer's, the mean of 3 seeds"""
    rows = []
    for data in sources.sets(SETS):
        fits = [DTWKMeans(data.k, n_init=10, random_state=seed).fit(data.X) for seed in range(3)]
        rows.append([np.mean([fit.inertia_ for fit in fits]) / _best_recorded(sources, data)])
        show(data.name, *rows[-1])
    show_means(rows)


def predictions(sources):
    """predict with 8 centres; peers are timed on at most 500 series and scaled"""
    show("case", "seconds", "peer", "speed-up")
    for length in 24, 128:
        X, _ = classes(10000, length)
        swapped, training = peers.channels_first(X), slice(100)
        ours = DTWKMeans(8, random_state=0).fit(X[training])
        kasba = KASBA(8, distance="dtw", random_state=0).fit(swapped[training])
        other = TimeSeriesKMeans(8, metric="dtw", max_iter=1, random_state=0).fit(X[training])
        for n in 1, 10000:
            some = min(n, 500)
            peer, theirs = peers.fastest(
                {
                    "aeon": partial(kasba.predict, swapped[:some]),
                    "tslearn": partial(other.predict, X[:some]),
                }
            )
            time = seconds(partial(ours.predict, X[:n]))
            show(f"length {length}, n={n}", time, peer, theirs * n / some / time)


TABLES = [fits, held_out, ten_fits, predictions]
