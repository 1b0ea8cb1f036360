"""Agreement with true classes, of the estimators that stand on neighbour graphs.

These tables time nothing, and take some minutes each.
"""

import csv

import numpy as np
from sklearn.metrics import adjusted_rand_score

import sklearn_dtw as sd

from .gaps import hide_stretches, linear, real, start_late
from .measure import show
from .report import seeded
from .sources import classes

# The half of the archive's sets on which constants were chosen. Related sets share a half.
TUNING = """ACSF1 BeetleFly CBF Coffee DiatomSizeReduction DistalPhalanxTW ECGFiveDays FaceAll
FacesUCR FiftyWords GunPoint GunPointAgeSpan GunPointMaleVersusFemale GunPointOldVersusYoung
Lightning2 Meat MoteStrain ProximalPhalanxOutlineAgeGroup ProximalPhalanxOutlineCorrect
ProximalPhalanxTW Rock ShapesAll SonyAIBORobotSurface1 SwedishLeaf ToeSegmentation1 TwoLeadECG
WordSynonyms""".split()  # noqa: SIM905
HELD_OUT = """Beef BirdChicken Car Computers ECG200 EOGHorizontalSignal EOGVerticalSignal FaceFour
Haptics HouseTwenty ItalyPowerDemand LargeKitchenAppliances Lightning7 MedicalImages OliveOil
PigAirwayPressure PigArtPressure PigCVP Plane ScreenType SmoothSubspace Strawberry
SyntheticControl Trace UMD""".split()  # noqa: SIM905
UNTIDY = """CharacterTrajectories_half DodgerLoopDay Epilepsy GesturePebbleZ1 MelbournePedestrian
PenDigits PLAID""".split()  # noqa: SIM905
# A search fits 27 models, so it runs on the sets with at most this many cells in all.
_MOST_SEARCH_CELLS = 6e7


def archive(sources):
    """Yield the archive's sets, z-normalised."""
    for data in sources.sets(TUNING + HELD_OUT):
        yield data._replace(X=sd.SeriesScaler().fit_transform(data.X))


def _published(sources, file_name, *columns):
    if sources.reference is None:
        return {}
    with open(sources.reference / file_name, newline="") as file:
        return {r["name"]: [float(r[c] or "nan") for c in columns] for r in csv.DictReader(file)}


def _show_halves(rows):
    """Print the rows as they come, and then the means of the two halves and of all."""
    table = {}
    for name, *cells in rows:
        show(name, *cells)
        table[name] = cells
    for title, names in ("tuning half", TUNING), ("held-out half", HELD_OUT), ("all", table):
        if cells := [table[name] for name in names if name in table]:
            show(f"mean, {title} ({len(cells)})", *np.nanmean(cells, axis=0))


def _index(model, X, y):
    return adjusted_rand_score(y, model.fit_predict(X))


def clusters(sources):
    """adjusted Rand index of DTWSpectralClustering, given k and choosing it"""
    published = _published(sources, "clustering_ari.csv", "clues_weasel", "k_shape", "kasba")
    show("set", "given k", "auto", "CLUES-WEASEL", "k-Shape", "KASBA")
    _show_halves(
        (
            data.name,
            *(_index(sd.DTWSpectralClustering(k), data.X, data.y) for k in (data.k, "auto")),
            *published.get(data.name, ()),
        )
        for data in archive(sources)
    )


def untidy(sources):
    """the same on ragged, multichannel and gappy sets as published, against DTWKMeans"""
    show("set", "spectral", "DTWKMeans")
    kinds = sd.DTWSpectralClustering, sd.DTWKMeans
    _show_halves(
        (data.name, *(_index(kind(data.k, random_state=0), data.X, data.y) for kind in kinds))
        for data in sources.sets(UNTIDY)
    )


def gappy(sources):
    """held-out sets with gaps, then scaled: the three all-pairs clusterers, and the classifier"""
    kinds = sd.DTWSpectralClustering, sd.DTWKMedoids, sd.DTWAgglomerativeClustering
    scaled, options = sd.SeriesScaler().fit_transform, {"trailing_nan": "missing"}

    def scores(X, data):
        X, half = np.asarray(X), len(X) // 2
        classifier = sd.DTWKNeighborsClassifier(**options).fit(X[:half], data.y[:half])
        models = [seeded(kind, data.k).set_params(**options) for kind in kinds]
        indices = [_index(model, X, data.y) for model in models]
        return *indices, classifier.score(X[half:], data.y[half:])

    show("mean index, or accuracy", "spectral", "k-medoids", "tree", "classifier")
    sets = list(real(sources, HELD_OUT))
    show("complete", *np.mean([scores(scaled(data.X), data) for data in sets], axis=0))
    for name, hide in ("a third start late", start_late), ("a stretch of 20%", hide_stretches):
        holed = [scaled(hide(data.X, np.random.default_rng(0))) for data in sets]
        show(name, *np.mean(list(map(scores, holed, sets)), axis=0))
        show(
            "  after straight lines", *np.mean(list(map(scores, map(linear, holed), sets)), axis=0)
        )


def _search(X, ks, windows):
    """Return the k and the labels of the DTWKMeans with the highest modularity."""
    grid = [(k, window) for k in ks for window in windows]
    found = [sd.DTWKMeans(k, window=window, random_state=0).fit_predict(X) for k, window in grid]
    best = sd.dtw_modularity_score(X, found).argmax()
    return grid[best][0], found[best]


def searches(sources):
    """DTWKMeans with k (2 to 10) and the window chosen by modularity, and given the true k"""
    show("set", "chosen", "true k")
    _show_halves(
        (
            data.name,
            adjusted_rand_score(data.y, _search(data.X, range(2, 11), (None, 0.1, 0.02))[1]),
            _index(sd.DTWKMeans(data.k, random_state=0), data.X, data.y),
        )
        for data in archive(sources)
        if data.X.size * data.X.shape[1] <= _MOST_SEARCH_CELLS
    )


def generated(sources):
    """clean generated groups: the index given k, and the k that the two ways choose"""
    show("case", "index", "auto", "modularity")
    for k in 2, 3, 5, 7:
        X, y = classes(60 * k, 128, k)
        chosen = sd.DTWSpectralClustering("auto").fit(X).n_clusters_
        searched, _ = _search(X, range(2, 11), (None, 0.1))
        show(f"{k} groups", _index(sd.DTWSpectralClustering(k), X, y), chosen, searched)
    X, y = classes(400, 128, 5)
    for noise in 0.5, 1, 2:
        noisy = X + noise * X.std() * np.random.default_rng(0).standard_normal(X.shape)
        show(
            f"5 groups, noise {noise} times their spread",
            _index(sd.DTWSpectralClustering(5), noisy, y),
        )
    X, y = classes(7000, 128, 6)
    sizes = 1000, 300, 100, 30, 15, 10
    rows = np.concatenate([np.flatnonzero(y == label)[:size] for label, size in enumerate(sizes)])
    show("6 groups of 1,000 down to 10", _index(sd.DTWSpectralClustering(6), X[rows], y[rows]))


def classification(sources):
    """test accuracy of DTWKNeighborsClassifier, on the archive's split"""
    peers = "dtw_learned_window", "elastic_ensemble", "proximity_forest_2"
    published = _published(sources, "classification_accuracy.csv", *peers)

    def accuracy(data):
        model = sd.DTWKNeighborsClassifier().fit(data.X[: data.n_train], data.y[: data.n_train])
        return model.score(data.X[data.n_train :], data.y[data.n_train :])

    show("set", "ours", "1-NN DTW", "EE", "PF 2")
    _show_halves(
        (data.name, accuracy(data), *published.get(data.name, ())) for data in archive(sources)
    )


TABLES = [clusters, untidy, gappy, searches, generated, classification]
