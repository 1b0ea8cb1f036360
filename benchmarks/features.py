"""Each feature through each interface, beside the fastest peer that has it.

Where no library has a feature, the peer is the nearest thing that users would run. Slow peers
are timed on some of the rows, and scaled.
"""

from functools import cache, cached_property, partial

import kmedoids
import numpy as np
import pandas as pd
from aeon.clustering import KASBA
from aeon.transformations.collection import Normalizer
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import squareform
from sklearn.base import clone
from sklearn.cluster import SpectralClustering
from sklearn.impute import KNNImputer
from sklearn.metrics import silhouette_samples
from sklearn.pipeline import Pipeline, make_pipeline
from tslearn.preprocessing import TimeSeriesScalerMeanVariance

import sklearn_dtw as sd
from sklearn_dtw._api.graphs.modularity import _graphs as _kept_graphs

from . import peers
from .gaps import hide_stretches, linear
from .measure import briefly, geometric_mean, show
from .sources import classes, walks

# A small input, many short series, and long ones. No constant was chosen on them.
_SHAPES = (48, 30), (1500, 36), (120, 400)
_INTERFACES = "array", "list", "DataFrame", "Pipeline"
_K, _PENALTY, _WINDOW = 6, 0.5, 0.2
# Peers get as many rows as have this many cells, for a job that is linear or quadratic in them.
_PEER_CELLS = {1: 4e6, 2: 2e7}


class Case:
    """One input, and the seconds that peers take on it, as {peer: seconds}."""

    def __init__(self, n, length):
        shapes, self.y = classes(n, length, _K, seed=n)
        self.X = shapes + walks(n, length, seed=n) / np.sqrt(length)
        self.gappy = hide_stretches(self.X, np.random.default_rng(n))

    def scaled(self, power, calls, X=None):
        """Time `calls(rows)`, whose work grows with this power of the number of rows."""
        X = self.X if X is None else X
        rows = X[: int((_PEER_CELLS[power] / X.shape[1] ** 2) ** (1 / power))]
        scale = (len(X) / len(rows)) ** power
        return {name: briefly(call) * scale for name, call in calls(rows).items()}

    def kasba(self, X=None, distance="dtw", **options):
        if X is None and not options:
            return self._plain_kasba
        model = KASBA(_K, distance=distance, distance_params=options, random_state=0)
        return self.scaled(1, lambda x: {"KASBA": partial(model.fit, peers.channels_first(x))}, X)

    @cached_property
    def _plain_kasba(self):
        return self.kasba(self.X)

    @cached_property
    def matrix(self):
        return sd.pairwise_dtw(self.X)

    @cached_property
    def _matrix_seconds(self):
        return min(self.scaled(2, peers.pairwise).values())

    def on_matrix(self, name, call):
        """Time the fastest peer's matrix, and then another library's call on it."""
        return {f"matrix, {name}": self._matrix_seconds + briefly(partial(call, self.matrix))}

    def silhouette(self):
        return self.on_matrix(
            "silhouette", partial(silhouette_samples, labels=self.y, metric="precomputed")
        )


def _whole(**calls):
    return {name: briefly(call) for name, call in calls.items()}


def _interfaces(X, call, model=None, fit=None):
    """Return `call(form)` for each form of the series, or `call(model, form)` given a model.

    A model is also put in a Pipeline after the scaler. `fit` trains it beforehand.
    """
    table = X[:, :, 0]
    dates = pd.date_range("2024-01-01", periods=table.shape[1])
    forms = {"array": table, "list": list(table), "DataFrame": pd.DataFrame(table, columns=dates)}
    if model is None:
        return {name: partial(call, form) for name, form in forms.items()}
    models = dict.fromkeys(forms, model) | {"Pipeline": make_pipeline(sd.SeriesScaler(), model)}
    calls = {}
    for name, each in models.items():
        own, form = clone(each), forms.get(name, table)
        calls[name] = partial(call, fit(own, form) if fit else own, form)
    return calls


def _method(name):
    def call(model, X):
        if isinstance(model, Pipeline) and not hasattr(model, name):  # only its last step has it
            model, X = model[-1], model[:-1].transform(X)
        return getattr(model, name)(X)

    return call


def _fits(X, model, method="fit"):
    return _interfaces(X, _method(method), model)


def _uses(X, model, method):
    def fit_and_use(own, form):
        _method(method)(own.fit(form), form)  # the first `fill_gaps` also learns
        return own

    return _interfaces(X, _method(method), model, fit_and_use)


# Each of these yields (job, our call for each interface, a function that times the peers).


def _penalty(case):
    calls = _interfaces(case.X, partial(sd.pairwise_dtw, penalty=_PENALTY))
    yield (
        "pairwise_dtw, penalty",
        calls,
        partial(case.scaled, 2, partial(peers.pairwise, penalty=_PENALTY)),
    )
    model = sd.DTWKMeans(_K, penalty=_PENALTY, random_state=0)
    kasba = partial(case.kasba, distance="adtw", warp_penalty=_PENALTY)
    yield "DTWKMeans.fit, penalty", _fits(case.X, model), kasba


def _gaps(case):
    X, table, options = case.gappy, case.gappy[:, :, 0], {"trailing_nan": "missing"}
    imputer, kmeans = sd.DTWImputer(random_state=0), sd.DTWKMeans(_K, random_state=0, **options)
    knn = cache(partial(_whole, KNNImputer=partial(KNNImputer().fit_transform, table)))
    yield "DTWImputer.fit_transform", _fits(X, imputer, "fit_transform"), knn
    yield "DTWImputer.transform", _uses(X, imputer, "transform"), knn
    yield "DTWKMeans.fill_gaps", _uses(X, kmeans, "fill_gaps"), knn
    kasba = cache(lambda: case.kasba(linear(X)))
    yield "DTWKMeans.fit, gaps", _fits(X, kmeans), kasba
    calls = _interfaces(X, lambda model, form: _method("fill_gaps")(model.fit(form), form), kmeans)
    yield (
        "fit, fill_gaps",
        calls,
        lambda: {"KASBA, KNNImputer": kasba()["KASBA"] + knn()["KNNImputer"]},
    )


def _tables(case):
    n, length, _ = case.X.shape
    ids, days = np.divmod(np.random.default_rng(0).permutation(n * length), length)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    long = pd.DataFrame({"id": ids, "time": times, "value": case.X[ids, days, 0]})
    calls = {"DataFrame": partial(sd.series_from_frame, long, id="id", time="time")}
    pivot = partial(long.pivot, index="id", columns="time", values="value")
    yield "series_from_frame", calls, partial(_whole, pivot=pivot)
    scalers = {
        "aeon": partial(Normalizer().fit_transform, peers.channels_first(case.X)),
        "tslearn": partial(TimeSeriesScalerMeanVariance().fit_transform, case.X),
    }
    calls = _fits(case.X, sd.SeriesScaler(), "fit_transform")
    yield "SeriesScaler.fit_transform", calls, partial(_whole, **scalers)


def _centers(case):
    for kind in sd.DTWKMeans, sd.DTWKLMedian:
        yield f"{kind.__name__}.fit", _fits(case.X, kind(_K, random_state=0)), case.kasba

    def predict(rows):
        swapped = peers.channels_first(rows)
        return {"KASBA": partial(KASBA(_K, distance="dtw").fit(swapped[:_K]).predict, swapped)}

    calls = _uses(case.X, sd.DTWKMeans(_K, random_state=0), "predict")
    yield "DTWKMeans.predict", calls, partial(case.scaled, 1, predict)


def _graphs(case):
    X, y, half = case.X, case.y, len(case.X) // 2
    spectral = SpectralClustering(_K, affinity="precomputed_nearest_neighbors", random_state=0)
    calls = _fits(X, sd.DTWSpectralClustering(_K, random_state=0))
    yield "spectral fit", calls, lambda: case.kasba() | case.on_matrix("spectral", spectral.fit)

    def modularity(form):
        _kept_graphs.clear()  # or else only the first call would build the graph
        return sd.dtw_modularity_score(form, y)

    yield "dtw_modularity_score", _interfaces(X, modularity), case.silhouette

    def classify(model, form):
        return model.fit(form[:half], y[:half]).predict(form[half:])

    def nearest(rows):
        middle = len(rows) // 2
        return peers.nearest_neighbor(rows[:middle], y[:middle], rows[middle:], _WINDOW)

    calls = _interfaces(X, classify, sd.DTWKNeighborsClassifier(window=_WINDOW))
    yield "classifier fit, predict", calls, partial(case.scaled, 2, nearest)


def _reports(case):
    X = case.X
    yield "dtw_profile", _interfaces(X, sd.dtw_profile), partial(case.scaled, 1, peers.ten_mm_steps)
    calls = _interfaces(X, sd.describe_clusters, sd.DTWKMeans(_K, random_state=0), _method("fit"))
    # Its ten refits on half the rows are the work of five fits.
    yield "describe_clusters", calls, lambda: {"KASBA refits": 5 * case.kasba()["KASBA"]}
    pam = partial(kmedoids.fasterpam, medoids=_K, random_state=0, n_cpu=1)
    calls = _fits(X, sd.DTWKMedoids(_K, random_state=0))
    yield "DTWKMedoids.fit", calls, partial(case.on_matrix, "FasterPAM", pam)
    calls = _fits(X, sd.DTWAgglomerativeClustering(_K))
    yield "tree fit", calls, lambda: case.on_matrix("SciPy", lambda m: ward(squareform(m)))
    calls = _interfaces(X, partial(sd.dtw_silhouette_samples, labels=case.y))
    yield "dtw_silhouette_samples", calls, case.silhouette


def jobs(case):
    for feature in _penalty, _gaps, _tables, _centers, _graphs, _reports:
        yield from feature(case)


def speed(sources):
    """milliseconds through our fastest interface, and each interface's speed-up over the peer"""
    for *_, time_peers in jobs(Case(24, 40)):  # compiles the peers
        time_peers()
    for n, length in _SHAPES:
        show(f"[{n} x {length}]", "ms", *_INTERFACES, " peer")
        worst = []
        for name, calls, time_peers in jobs(Case(n, length)):
            peer, theirs = min(time_peers().items(), key=lambda item: item[1])
            next(iter(calls.values()))()  # an input of another size may need another kernel
            ours = {interface: briefly(call) for interface, call in calls.items()}
            ratios = [theirs / ours[one] if one in ours else "-" for one in _INTERFACES]
            show(f"  {name}", 1e3 * min(ours.values()), *ratios, f" {peer}")
            worst.append(theirs / max(ours.values()))
        show("  geometric mean of the slowest interfaces", "", geometric_mean(worst))


TABLES = [speed]
