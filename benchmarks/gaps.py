"""Filling gaps, and clustering series that have them."""

import warnings
import zlib

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWImputer, DTWKMeans

from .measure import geometric_mean, once, show, show_means
from .sources import DataSet, walks

# The constants of gap filling were chosen on these sets, and on the generated kinds.
TUNING = """ItalyPowerDemand CBF Plane Trace GunPoint ECG200 ECGFiveDays
SwedishLeaf TwoLeadECG FaceFour MedicalImages TwoPatterns_TRAIN Beef Coffee
Crop_TRAIN FaceAll Lightning7 SyntheticControl DiatomSizeReduction
EOGHorizontalSignal LargeKitchenAppliances PenDigits Rock SmoothSubspace""".split()  # noqa: SIM905
# Complete sets of one length, on which nothing was chosen.
HELD_OUT = """ACSF1 BeetleFly BirdChicken Car Computers DistalPhalanxTW Epilepsy
FiftyWords Haptics HouseTwenty Lightning2 Meat MoteStrain OliveOil
PigArtPressure PigCVP ProximalPhalanxTW ScreenType ShapesAll
SonyAIBORobotSurface1 Strawberry ToeSegmentation1 UMD WordSynonyms""".split()  # noqa: SIM905
MOST_ROWS, MOST_STEPS = 200, 300
STRETCHES = ["start", "middle", "end"]
# The share of the values that is lost, and the share of the series that lose them.
SCATTERED = [(0.1, 1), (0.5, 1), (0.9, 1), (0.1, 0.5), (0.5, 0.5), (0.9, 0.5)]


def real(sources, names):
    """Yield a sample of each set's rows, and of a long set every few steps."""
    for data in sources.sets(names):
        rows = np.random.default_rng(0).permutation(len(data.X))[:MOST_ROWS]
        stride = -(-data.X.shape[1] // MOST_STEPS)
        yield data._replace(X=data.X[rows, ::stride], y=data.y[rows])


def generated(seed, n=200, length=96):
    rng, steps = np.random.default_rng(seed), np.arange(length)

    def each(low, high):
        return rng.uniform(low, high, (n, 1))

    def noise():
        return rng.normal(size=(n, length))

    day, walk = np.sin(2 * np.pi * steps / 24), noise().cumsum(axis=1)
    wave = np.sin(2 * np.pi * (steps / each(20, 28) + each(0, 1)))
    channels = [wave + 0.1 * noise(), 1000 * (wave**2 + 0.1 * noise()), 0.01 * walk]
    kinds = {
        "levels": day + 0.05 * noise() + each(0, 1e4),
        "scales": np.exp(each(0, 8)) * (2 + day + 0.1 * noise()),
        "walks": walk + each(0, 1e3),
        "prices": np.exp(each(0, 8) + 0.01 * noise().cumsum(axis=1)),
        "trends": each(-1, 1) * steps + each(-50, 50) + 0.3 * noise(),
        "seasons": each(1, 3) * wave + each(-0.03, 0.03) * steps + 0.2 * noise(),
        "counts": rng.poisson(10 * day.clip(0) * each(0.2, 3)),
        "totals": rng.poisson(each(1, 20) * (1 + day)).cumsum(axis=1),
        "noise": noise(),
        "channels": np.stack(channels, axis=2),
    }
    for name, X in kinds.items():
        yield DataSet(name, X.reshape(n, length, -1).astype(float), np.arange(n) % 8, n)


def hide_stretches(X, rng, share=0.2, rows=0.5, where="middle"):
    gappy, length = X.copy(), X.shape[1]
    size = max(round(share * length), 1)
    for row in rng.permutation(len(X))[: int(rows * len(X))]:
        start = {"start": 0, "end": length - size}.get(where, rng.integers(1, length - size))
        gappy[row, start : start + size] = np.nan
    return gappy


def hide(data, pattern):
    """Half the series lose a stretch of 20%, or some lose a share of their values singly."""
    rng = np.random.default_rng(zlib.crc32(f"{data.name} {pattern}".encode()))
    if pattern in STRETCHES:
        return hide_stretches(data.X, rng, where=pattern)
    (share, rows), draws = pattern, rng.random(data.X.shape)
    draws[int(rows * len(draws)) :] = 1
    return np.where((draws < share) & (draws < draws.max(axis=1, keepdims=True)), np.nan, data.X)


def linear(X):
    columns = pd.DataFrame(np.moveaxis(X, 1, 0).reshape(X.shape[1], -1))
    lines = columns.interpolate(limit_direction="both").to_numpy()
    return np.moveaxis(lines.reshape(X.shape[1], len(X), *X.shape[2:]), 0, 1)


def gaussian(X):
    """The conditional mean under the complete rows' moments, or those after straight lines."""
    table = X.reshape(len(X), -1).copy()
    known = table[~np.isnan(table).any(axis=1)]
    known = known if len(known) >= len(X) / 4 else linear(X).reshape(table.shape)
    mean, covariance = known.mean(axis=0), np.cov(known.T)
    ridge = 1e-3 * covariance.diagonal().mean() * max(30 * len(mean) / len(known), 1)
    covariance += ridge * np.eye(len(mean))
    for row in table:
        if (gap := np.isnan(row)).any():
            pull = np.linalg.solve(covariance[~gap][:, ~gap], (row - mean)[~gap])
            row[gap] = mean[gap] + covariance[gap][:, ~gap] @ pull
    return table.reshape(X.shape)


def as_table(imputer, X):
    return imputer.fit_transform(X.reshape(len(X), -1)).reshape(X.shape)


def baselines(gappy):
    return linear(gappy), as_table(KNNImputer(keep_empty_features=True), gappy), gaussian(gappy)


def error(filled, X):
    """The root mean square, in units of each series' and channel's standard deviation."""
    spreads = X.std(axis=1, keepdims=True)
    return np.linalg.norm((filled - X) / np.where(spreads > 0, spreads, np.inf))


def _ratios(data, pattern):
    """Return the best baseline's name, and the errors against it and against straight lines."""
    gappy = hide(data, pattern)
    errors = [error(filled, data.X) for filled in baselines(gappy)]
    options = {"trailing_nan": "missing", "random_state": 0}
    imputed = DTWImputer(**options).fit_transform(gappy)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        filled = DTWKMeans(min(data.k, 8), **options).fit(gappy).fill_gaps(gappy)
    imputer, fill_gaps = error(imputed, data.X), error(filled, data.X)
    best = ["line", "KNN", "Gaussian"][np.argmin(errors)]
    return best, [imputer / min(errors), imputer / errors[1], fill_gaps / errors[0]]


def _compare(sets, patterns):
    show("set, gaps", "best", "imputer/best", "imputer/KNN", "k-means/line")
    rows = []
    for data in sets:
        for pattern in patterns:
            best, ratios = _ratios(data, pattern)
            show(f"{data.name}, {pattern}", best, *ratios)
            rows.append(ratios)
    show("geometric mean", "", *map(geometric_mean, np.transpose(rows)))
    show("largest", "", *np.max(rows, axis=0))


def stretches(sources):
    """error ratios on the held-out sets; half the series lose one stretch of 20%"""
    _compare(real(sources, HELD_OUT), STRETCHES)


def scattered(sources):
    """error ratios on the held-out sets; (share of values lost, share of series that lose them)"""
    _compare(real(sources, HELD_OUT), SCATTERED)


def kinds(sources):
    """error ratios on generated kinds, with another seed than in tuning"""
    _compare(generated(1), STRETCHES + SCATTERED)


def tuning(sources):
    """error ratios on the sets that constants were chosen on"""
    _compare(real(sources, TUNING), STRETCHES)


def tuning_scattered(sources):
    """the same for scattered gaps"""
    _compare(real(sources, TUNING), SCATTERED)


def iterative(sources):
    """the imputer's error over IterativeImputer's, on held-out sets of up to 100 values a series"""
    show("set", *STRETCHES, "10%")
    rows = []
    for data in real(sources, HELD_OUT):
        if data.X[0].size <= 100:
            rows.append([])
            for gappy in (hide(data, pattern) for pattern in [*STRETCHES, SCATTERED[0]]):
                ours = DTWImputer(trailing_nan="missing").fit_transform(gappy)
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    theirs = as_table(IterativeImputer(), gappy)
                rows[-1].append(error(ours, data.X) / error(theirs, data.X))
            show(data.name, *rows[-1])
    show_means(rows)


def start_late(X, rng):
    gappy = X.copy()
    for row in gappy[::3]:
        row[: int(rng.uniform(0.15, 0.75) * len(row))] = np.nan
    return gappy


def clustering(sources):
    """k-means' adjusted Rand index over 3 seeds, on the held-out sets of up to 8 classes"""
    for name, hidden in ("a stretch of 20%", hide_stretches), ("a third start late", start_late):
        show(name, "with gaps", "interpolated", "complete")
        rows = []
        for data in (data for data in real(sources, HELD_OUT) if data.k <= 8):
            rows.append(np.zeros(3))
            for seed in range(3):
                gappy = hidden(data.X, np.random.default_rng(seed))
                model = DTWKMeans(data.k, trailing_nan="missing", random_state=seed)
                found = map(model.fit_predict, (gappy, linear(gappy), data.X))
                rows[-1] += [adjusted_rand_score(data.y, labels) / 3 for labels in found]
            show(data.name, *rows[-1])
        show("mean", *np.mean(rows, axis=0))


def length(sources):
    """the imputer's seconds for 100 walks, each with a gap of 20 steps in every 500"""
    show("steps", "fit", "transform", "ms a step")
    DTWImputer().fit_transform(hide_stretches(walks(20, 600), np.random.default_rng(0)))
    for n_steps in 1000, 2000, 4000, 8000:
        X = hide_stretches(walks(n_steps // 5, 500), np.random.default_rng(0), 0.04, rows=1)
        gappy = X.reshape(100, n_steps)
        fitting, model = once(DTWImputer().fit, gappy)
        filling, _ = once(model.transform, gappy)
        show(n_steps, fitting, filling, 1000 * (fitting + filling) / n_steps)


TABLES = [stretches, scattered, kinds, tuning, tuning_scattered, iterative, clustering, length]
