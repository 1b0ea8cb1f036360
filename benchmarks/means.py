"""The quality of means against Table 2 of Schultz and Jain (arXiv:1701.06393)."""

import numpy as np

from sklearn_dtw import dtw_mean, pairwise_dtw

from .measure import show

SETS = """FiftyWords Beef CBF Coffee ECG200 FaceAll FaceFour GunPoint Lightning7 SwedishLeaf
SyntheticControl Trace""".split()  # noqa: SIM905
PROTOCOL = {"ssg1": ("ssg", 1), "ssg50": ("ssg", 50), "mm1": ("mm", 1), "mm50": ("mm", 50)}
TRIALS = 30


def _variation(X, means):
    return float((pairwise_dtw(list(means), X) ** 2).mean())


def variation(sources):
    """mean squared distance; in brackets, published deviations from the published mean"""
    show("set", *PROTOCOL, "default", "/ published")
    for name, X, _, _ in sources.sets(SETS):
        published, cells = sources.figures("mean_variation.csv", name), []
        starts = X[np.random.default_rng(0).integers(len(X), size=TRIALS)]
        for key, (method, max_iter) in PROTOCOL.items():
            means = (
                dtw_mean(X, method=method, init=start, max_iter=max_iter, tol=0, random_state=seed)
                for seed, start in enumerate(starts)
            )
            value = _variation(X, means)
            notes = (
                f"({(value - float(row[f'{key}_mean'])) / float(row[f'{key}_std']):+.1f})"
                for row in published
            )
            cells.append(f"{value:.3g}" + "".join(notes))
        default = _variation(X, (dtw_mean(X, random_state=seed) for seed in range(10)))
        best = (min(float(row["ssg50_mean"]), float(row["mm50_mean"])) for row in published)
        show(name, *cells, default, *(default / value for value in best))


TABLES = [variation]
