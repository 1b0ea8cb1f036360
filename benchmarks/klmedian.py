"""The cost of (k,l)-median, and the choice of default centre lengths."""

import math

import numpy as np
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWKLMedian, DTWKMeans

from .measure import show, show_means
from .sources import unpadded

COST_SETS = ["ItalyPowerDemand", "SyntheticControl", "CBF", "Plane", "PenDigits"]
CLASS_SETS = """CBF CharacterTrajectories_half ECG200 Epilepsy FaceFour GesturePebbleZ1 Lightning7
MedicalImages PenDigits Plane SwedishLeaf SyntheticControl Trace TwoPatterns_TRAIN""".split()  # noqa: SIM905
RAGGED_SETS = ["CharacterTrajectories_half", "GesturePebbleZ1", "PLAID"]


def costs(sources):
    """sum of dtw_1, the worst of 5 seeds"""
    show("set", "default", "unrefined", "Fred 1.14.5", "all simplified")
    for data in sources.sets(COST_SETS):
        fallback = {"rows": 500, "n_clusters": data.k, "center_length": 10}
        (row,) = sources.figures("klmedian_costs.csv", data.name) or [fallback]
        X = data.X[np.random.default_rng(0).permutation(len(data.X))[: int(row["rows"])]]
        model = DTWKLMedian(int(row["n_clusters"]), center_length=int(row["center_length"]))
        ours = [
            max(model.set_params(refine=refine, random_state=s).fit(X).inertia_ for s in range(5))
            for refine in (True, False)
        ]
        theirs = [row.get(key) or "-" for key in ("fred", "unrefined_prototype")]
        show(data.name, *(f"{cost:.1f}" for cost in ours), *theirs)


def center_lengths(sources):
    """adjusted Rand index by centre length, in square roots of the median length"""
    factors, rows = (0.5, 1, 1.5, 2, 3, 4), []
    show("set", *factors)
    for data in sources.sets(CLASS_SETS):
        median, scores = int(np.median([len(x) for x in unpadded(data.X)])), []
        for factor in factors:
            length = min(math.ceil(factor * math.sqrt(median)), median)
            models = (DTWKLMedian(data.k, center_length=length, random_state=s) for s in range(2))
            scores.append(
                np.mean([adjusted_rand_score(data.y, m.fit_predict(data.X)) for m in models])
            )
        rows.append(scores)
        show(data.name, *scores)
    show("mean", *np.mean(rows, axis=0))


def mean_lengths(sources):
    """k-means inertia on unequal lengths by centre length, against 0.75 of the median"""
    factors, rows = (0.25, 0.5, 0.75, 1), []
    show("set", *(f"{factor} median" for factor in factors), "longest")
    for data in sources.sets(RAGGED_SETS):
        lengths = [len(x) for x in unpadded(data.X)]
        choices = [*(int(factor * np.median(lengths)) for factor in factors), max(lengths)]
        inertias = [
            np.mean(
                [
                    DTWKMeans(data.k, center_length=length, random_state=seed).fit(data.X).inertia_
                    for seed in range(3)
                ]
            )
            for length in choices
        ]
        rows.append(np.divide(inertias, inertias[factors.index(0.75)]))
        show(data.name, *rows[-1])
    show_means(rows)


TABLES = [costs, center_lengths, mean_lengths]
