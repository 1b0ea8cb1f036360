"""More rows, more threads, and a new process."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd

from . import peers
from .gaps import hide_stretches
from .measure import once, seconds, show
from .sources import classes


def pipelines(sources):
    """200,000 x 128 with k = 8: sampler plus clusterer, against the clusterer alone"""
    show("clusterer", "seconds", "alone", "time ratio", "cost ratio")
    X, _ = classes(200_000, 128)
    for kind in sd.DTWKMeans, sd.DTWKLMedian:
        pipeline = make_pipeline(sd.DTWCoresetSampler(random_state=0), kind(random_state=0))
        pipeline.fit(X[:3000])
        time, _ = once(pipeline.fit, X)
        time_alone, alone = once(kind(random_state=0).fit, X)
        show(
            kind.__name__,
            time,
            time_alone,
            time / time_alone,
            pipeline[-1].inertia_ / alone.inertia_,
        )


def rows(sources):
    """ten times the rows"""
    show("fit", "seconds", "ten times", "ratio")
    models = [
        (sd.DTWKLMedian(center_length=16, random_state=0), 10_000, 128),
        (sd.DTWKLMedian(center_length=16, random_state=0), 100_000, 128),
        (sd.DTWKMeans(random_state=0), 100_000, 48),
    ]
    for model, n, length in models:
        X, _ = classes(10 * n, length)
        model.fit(X[:3000])
        small, large = once(model.fit, X[:n])[0], once(model.fit, X)[0]
        show(f"{type(model).__name__}, {n:,} x {length}", small, large, large / small)
    call = peers.pairwise(classes(1500, 128)[0])["dtaidistance"]
    show("dtaidistance, distances of 1,500 x 128", once(call)[0])


_PEAK_SCRIPT = """
import re
from benchmarks.sources import classes
from sklearn_dtw import DTWKMeans
def peak():  # ru_maxrss would include the parent's
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
DTWKMeans().fit(classes(3000, 48)[0])
imports = peak()
X, _ = classes(1_000_000, 48)
DTWKMeans().fit(X)
print((peak() - imports) / X.nbytes)
"""


def memory(sources):
    """peak beyond the imports, data included, over the data's size (Linux)"""
    peak = subprocess.check_output([sys.executable, "-c", _PEAK_SCRIPT])
    show("DTWKMeans, 1,000,000 x 48", float(peak))


def threads(sources):
    """two threads against one; the serial share and 16 cores follow by Amdahl's law"""
    show("job", "seconds", "speed-up", "serial", "on 16")
    X, long, tiny = classes(120_000, 96)[0], classes(2000, 600)[0], classes(30, 24)[0]
    gappy = hide_stretches(X[:60_000], np.random.default_rng(0))
    fitted = sd.DTWKMeans(32, random_state=0).fit(X[:500])

    def fit(kind, data, **options):
        return lambda n_jobs: kind(n_jobs=n_jobs, **options).fit(data)

    def apply(kind, data):
        return lambda n_jobs: kind(n_jobs=n_jobs).fit_transform(data)

    jobs = {
        "pairwise_dtw": lambda n_jobs: sd.pairwise_dtw(X[:3000], n_jobs=n_jobs),
        "predict": lambda n_jobs: fitted.set_params(n_jobs=n_jobs).predict(X),
        "DTWKMeans, 120,000 x 96": fit(sd.DTWKMeans, X, random_state=0),
        "DTWKMeans, 2,000 x 600": fit(sd.DTWKMeans, long, random_state=0),
        "DTWKMeans, gaps": fit(sd.DTWKMeans, gappy, random_state=0, trailing_nan="missing"),
        "DTWKLMedian": fit(sd.DTWKLMedian, X, random_state=0),
        "DTWCoresetSampler": fit(sd.DTWCoresetSampler, X, random_state=0),
        "DTWImputer": apply(sd.DTWImputer, gappy[:10_000]),
        "DTWSimplifier": apply(sd.DTWSimplifier, X[:40_000]),
        "DTWKNeighborsTransformer": apply(sd.DTWKNeighborsTransformer, X[:8000]),
        "dtw_mean": lambda n_jobs: sd.dtw_mean(X, n_jobs=n_jobs, random_state=0),
        "dtw_mean, mm": lambda n_jobs: sd.dtw_mean(X, method="mm", n_jobs=n_jobs, random_state=0),
        "dtw_median": lambda n_jobs: sd.dtw_median(X, n_jobs=n_jobs, random_state=0),
        "tiny pairwise_dtw": lambda n_jobs: sd.pairwise_dtw(tiny, n_jobs=n_jobs),
        "tiny DTWKMeans": fit(sd.DTWKMeans, tiny, n_clusters=3, random_state=0),
        "tiny DTWKLMedian": fit(sd.DTWKLMedian, tiny, n_clusters=3, random_state=0),
    }
    for title, job in jobs.items():
        one, two = (seconds(partial(job, n_jobs)) for n_jobs in (1, 2))
        serial = max(2 * two / one - 1, 0.0)
        amdahl = [] if title.startswith("tiny") else [serial, 1 / (serial + (1 - serial) / 16)]
        show(title, one, one / two, *amdahl)


_FIT = "import numpy; X = numpy.random.default_rng(0).random((60, 40, 1)); from {}.fit(X)"

_SEVEN_CALLS = """
import numpy, sklearn_dtw as sd
X = numpy.random.default_rng(0).random((60, 40))
gappy = X.copy()
gappy[::3, 10:18] = numpy.nan
sd.dtw(X[0], X[1])
sd.DTWKMeans(3).fit(X), sd.DTWKMeans(3, window=0.1).fit(X), sd.DTWKMeans(3).fit(gappy)
sd.DTWKMeans(3).fit(numpy.dstack([X, X])), sd.DTWKLMedian(3).fit(X)
sd.DTWImputer().fit_transform(gappy)
"""


def start_up(sources):
    """seconds for a new process to import and fit 60 x 40, the best of two"""
    ours = _FIT.format("sklearn_dtw import DTWKMeans; DTWKMeans(3)")
    theirs = _FIT.format("tslearn.clustering import TimeSeriesKMeans as K; K(3, metric='dtw')")

    def launch(script, cache):
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": cache}, "capture_output": True}
        return once(partial(subprocess.run, [sys.executable, "-c", script], check=True, **options))[
            0
        ]

    times = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as cache:
            times.append([launch(script, cache) for script in (ours, ours, theirs)])
    cold, warm, peer = np.min(times, axis=0)
    show("cache", "ours", "tslearn", "ratio")
    show("empty", cold, peer, cold / peer)
    show("warm", warm, peer, warm / peer)
    with tempfile.TemporaryDirectory() as cache:
        seven = launch(_SEVEN_CALLS, cache)
    show("empty, seven kinds of call", seven, peer, seven / peer)


TABLES = [pipelines, rows, memory, threads, start_up]
