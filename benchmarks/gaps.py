"""Filling gaps, and clustering series that have them."""

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWImputer, DTWKLMedian, DTWKMeans

from .measure import once, show, show_means
from .sources import warp

SETS = """ItalyPowerDemand CBF Plane Trace GunPoint ECG200 ECGFiveDays SwedishLeaf TwoLeadECG
FaceFour MedicalImages TwoPatterns_TRAIN""".split()  # noqa: SIM905
# No constant of the product was chosen on these.
HELD_OUT = ["Beef", "Coffee", "Crop_TRAIN", "FaceAll", "Lightning7", "SyntheticControl"]


def hide_stretches(X, rng, share=0.2, rows=0.5, count=1):
    gappy, size = X.copy(), max(round(share * X.shape[1]), 1)
    for row in np.repeat(rng.permutation(len(X))[: int(rows * len(X))], count):
        start = rng.integers(X.shape[1] - size + 1)
        gappy[row, start : start + size] = np.nan
    return gappy


def hide_points(X, rng):
    return np.where(rng.random(X.shape) < 0.2, np.nan, X)


def linear(X):
    return pd.DataFrame(X).interpolate(axis=1, limit_direction="both").to_numpy()


def _compare(sets, hide, warped=False):
    show("set", "k-means/line", "median/line", "imputer/line", "imputer/KNN")
    rows = []
    for data in sets:
        rng = np.random.default_rng(1)
        X = warp(data.X[:, :, 0], rng) if warped else data.X[:, :, 0]
        gappy = hide(X, rng)
        fills = [
            kind(data.k, trailing_nan="missing", random_state=0).fit(gappy).fill_gaps(gappy)
            for kind in (DTWKMeans, DTWKLMedian)
        ]
        fills += [DTWImputer(random_state=0).fit_transform(gappy)]
        fills += [linear(gappy), KNNImputer().fit_transform(gappy)]
        means, median, imputer, line, knn = (np.linalg.norm(fill - X) for fill in fills)
        rows.append([means / line, median / line, imputer / line, imputer / knn])
        show(data.name, *rows[-1])
    show_means(rows)


def stretches(sources):
    """RMSE ratios; half the series lose one stretch of 20%"""
    _compare(sources.sets(SETS), hide_stretches)


def warped(sources):
    """RMSE ratios; the same, after a random time warp"""
    _compare(sources.sets(SETS), hide_stretches, warped=True)


def points(sources):
    """RMSE ratios; 20% of all points are missing singly"""
    _compare(sources.sets(SETS), hide_points)


def held_out(sources):
    """RMSE ratios on other sets: one stretch as above, then three of 7% in every series"""
    _compare(sources.sets(HELD_OUT), hide_stretches)
    _compare(sources.sets(HELD_OUT), lambda X, rng: hide_stretches(X, rng, 0.07, 1, 3))


def clustering(sources):
    """adjusted Rand index over 5 seeds, and the time against complete data"""
    for kind in DTWKMeans, DTWKLMedian:
        show(kind.__name__, "with gaps", "interpolated", "complete", "time ratio")
        rows = []
        for data in sources.sets(SETS):
            X, scores, times = data.X[:, :, 0], np.zeros(3), np.zeros(3)
            for seed in [0, *range(5)]:
                gappy = hide_stretches(X, np.random.default_rng(seed))
                model = kind(data.k, trailing_nan="missing", random_state=seed)
                runs = [once(model.fit_predict, one) for one in (gappy, linear(gappy), X)]
                # Starting again at seed 0 leaves out the run that loads the kernels.
                times = times * bool(seed) + [seconds for seconds, _ in runs]
                scores = scores * bool(seed) + [adjusted_rand_score(data.y, y) for _, y in runs]
            rows.append([*scores / 5, times[0] / times[2]])
            show(data.name, *rows[-1])
        show("mean", *np.mean(rows, axis=0))


TABLES = [stretches, warped, points, held_out, clustering]
