"""Profiles, the cluster report, k-medoids and trees."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr

import sklearn_dtw as sd

from .measure import geometric_mean, once, seconds, show
from .sources import classes, unpadded

CLUSTERERS = sd.DTWKMeans, sd.DTWKLMedian, sd.DTWKMedoids, sd.DTWAgglomerativeClustering
CLUSTERERS += (sd.DTWSpectralClustering,)
SETS = """CBF Crop_TRAIN ECG200 GunPoint ItalyPowerDemand MoteStrain PenDigits ProximalPhalanxTW
SmoothSubspace SonyAIBORobotSurface1 Trace TwoLeadECG UMD""".split()  # noqa: SIM905
TIMED_SETS = "ECG200", "GunPoint", "ItalyPowerDemand", "Plane", "SyntheticControl"


def seeded(kind, k, seed=0):
    model = kind(k)
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model


def bumps(sources):
    """the profile of 60 shifted bumps against their height, width and mean time; worst of 5"""
    show("length, width, shift, noise", "height", "width error", "time error")
    cases = (24, 1.5, 4, 0.02), (50, 2, 10, 0.02), (100, 2.5, 40, 0.02), (100, 5, 20, 0)
    for length, width, shift, noise in (*cases, (200, 3, 70, 0.05), (3000, 60, 500, 0.1)):
        steps, fine, found = np.arange(length), np.linspace(0, length - 1, 20_000), []
        for rng in np.random.default_rng(1).spawn(5):
            times = length / 2 + rng.uniform(-shift, shift, (60, 1))
            clean = np.exp(-(((steps - times) / width) ** 2) / 2)
            X, height = clean + rng.normal(0, noise, clean.shape), clean.max(axis=1).mean()
            curve = np.interp(fine, steps, sd.dtw_profile(X)[0][:, 0])
            top = fine[curve > curve.max() / 2]
            widening = np.ptp(top) / (np.sqrt(8 * np.log(2)) * width) - 1
            found.append([curve.max() / height, widening, top.mean() - times.mean()])
        heights, *errors = np.abs(found).T
        show(f"{length}, {width}, {shift}, {noise}", heights.min(), *np.max(errors, axis=1))


def _steepest(series):
    return np.nanmax(np.linalg.norm(np.diff(series, axis=0), axis=1))


def steps(sources):
    """k-means clusters whose curve has a steeper step than 95% of their members (200 rows)"""
    show("set", "clusters", "profiles", "centres")
    totals = np.zeros(3, int)
    for data in sources.sets([]):
        X = unpadded(data.X[np.random.default_rng(0).permutation(len(data.X))[:200]])
        model, counts = sd.DTWKMeans(min(data.k, 10), random_state=0).fit(X), np.zeros(3, int)
        for label, center in enumerate(unpadded(model.cluster_centers_)):
            members = [X[row] for row in np.flatnonzero(model.labels_ == label)]
            limit = np.quantile([_steepest(one) for one in members], 0.95) * (1 + 1e-9)
            counts += 1, _steepest(sd.dtw_profile(members)[0]) > limit, _steepest(center) > limit
        show(data.name, *counts)
        totals += counts
    show("all", totals[0], *(totals[1:] / totals[0]))


def stability(sources):
    """the least stability of clean groups, and the mean and greatest of noise; 3 seeds"""
    show("clusterer, k", "clean", "noise, mean", "noise, most")
    for kind in CLUSTERERS:
        for k in 2, 3, 5:
            clean, noisy = [], []
            for seed in range(3):
                noise = np.random.default_rng(seed).standard_normal((150, 50))
                for X, found in (classes(150, 50, k, seed)[0], clean), (noise, noisy):
                    found += [*sd.describe_clusters(seeded(kind, k).fit(X), X)[1]["stability"]]
            show(f"{kind.__name__}, {k}", min(clean), np.mean(noisy), max(noisy))


def lengths(sources):
    """120 sines of 20 to 400 steps and an odd one: does distance follow length? 5 seeds"""
    show("clusterer, noise", "rank corr.", "long / short", "odd found", "false alarms")
    for kind in CLUSTERERS:
        for noise in 0.02, 0.1, 0.3:
            found = []
            for rng in np.random.default_rng(1).spawn(5):
                sizes = np.sort(rng.integers(20, 400, 120))
                X = [np.sin(np.linspace(0, 6.3, n)) + rng.normal(0, noise, n) for n in sizes]
                X.append(np.cos(np.linspace(0, 15, 60)) + rng.normal(0, noise, 60))
                members, _ = sd.describe_clusters(seeded(kind, 1).fit(X), X, n_refits=0)
                distances, odd = members["distance"].to_numpy()[:-1], members["outlier"].to_numpy()
                ratio = distances[-30:].mean() / distances[:30].mean()
                found.append([spearmanr(sizes, distances)[0], ratio, odd[-1], odd[:-1].mean()])
            show(f"{kind.__name__}, {noise}", *np.mean(found, axis=0))


def costs(sources):
    """k-medoids' inertia over FasterPAM's best of 3, and the tree against SciPy's"""
    import kmedoids

    show("set", "series", "mean of 3", "worst of 3", "same tree")
    for data in sources.sets(SETS):
        X = data.X[np.random.default_rng(0).permutation(len(data.X))[:7200]]
        X = X + np.random.default_rng(0).normal(0, 1e-7, X.shape)  # a tie allows several trees
        fits = [sd.DTWKMedoids(data.k, random_state=seed).fit(X) for seed in range(3)]
        matrix = sd.pairwise_dtw(X, p=1, penalty=fits[0].penalty_)
        best = min(
            kmedoids.fasterpam(matrix, data.k, random_state=n, n_cpu=1).loss for n in range(3)
        )
        ratios = [fit.inertia_ / best for fit in fits]
        ours = sd.DTWAgglomerativeClustering().fit(X).linkage_matrix_
        same = np.allclose(ours, linkage(squareform(matrix), "ward"))
        show(data.name, len(X), f"{np.mean(ratios):.4f}", f"{max(ratios):.4f}", same)


def speed(sources):
    """k-medoids on 200 rows against aeon's, both at their defaults but for aeon's distance"""
    from aeon.clustering import TimeSeriesKMedoids

    show("set", "seconds", "aeon", "speed-up")
    ratios = []
    for data in sources.sets(TIMED_SETS):
        X = data.X[np.random.default_rng(0).permutation(len(data.X))[:200]]
        swapped = np.ascontiguousarray(X.transpose(0, 2, 1))
        peer = TimeSeriesKMedoids(data.k, distance="dtw", random_state=0)
        peer.fit(swapped[:20])  # compiles
        ours = seconds(lambda X=X, k=data.k: sd.DTWKMedoids(k, random_state=0).fit(X))
        theirs, _ = once(peer.fit, swapped)
        ratios.append(theirs / ours)
        show(data.name, ours, theirs, ratios[-1])
    show("geometric mean", "", "", geometric_mean(ratios))


def growth(sources):
    """seconds for series of 50 steps in 5 clusters"""
    show("series", "k-medoids", "report")
    for n in 200, 10_000, 30_000, 100_000:
        X, _ = classes(n, 50, 5)
        fit, model = once(sd.DTWKMedoids(5, random_state=0).fit, X)
        report, _ = once(sd.describe_clusters, model, X)
        if n > 200:  # the first only compiles
            show(n, fit, report)


TABLES = [bumps, steps, stability, lengths, costs, speed, growth]
