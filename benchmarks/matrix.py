"""Every public call, over the shapes of input that users bring.

No peer does most of these jobs, so a row gives its time in units of our own best
kernel: "passes" is the time over that of one distance from each series to one
series of its own length, at the best cell rate.
"""

from functools import partial

import numpy as np
import pandas as pd

import sklearn_dtw as sd

from .gaps import hide_stretches
from .measure import seconds, show
from .sources import classes, unpadded, walks


def _cases():
    X, _ = classes(2000, 96)
    lengths = np.random.default_rng(0).integers(20, 97, len(X))
    yield "2000 x 96", X, {}
    yield "list", list(X), {}
    yield "DataFrame", pd.DataFrame(X[:, :, 0]), {}
    yield "unequal", [x[:length] for x, length in zip(X, lengths, strict=True)], {}
    yield "gaps", hide_stretches(X, np.random.default_rng(0)), {"trailing_nan": "missing"}
    yield "window 10%", X, {"window": 0.1}
    yield "radius 3", X, {"window": 3}
    yield "p=3", X, {"p": 3}
    yield "k=2", X, {"n_clusters": 2}
    yield "k=50", X, {"n_clusters": 50}
    for n_channels in 2, 3, 12:
        yield f"{n_channels} channels", classes(2000, 96, n_channels=n_channels)[0], {}
    yield "20 x 24", classes(20, 24)[0], {"n_clusters": 2}
    yield "100000 x 8", classes(100_000, 8)[0], {}
    yield "20 x 10000", classes(20, 10_000)[0], {"n_clusters": 2}


def _calls(X, options):
    """Yield (name, call) for whatever takes this input and these options."""
    has_gaps, n = "trailing_nan" in options, len(X)

    def configured(kind):
        known = kind().get_params()
        wanted = {key: value for key, value in options.items() if key in known}
        seeded = {"random_state": 0} if "random_state" in known else {}
        return kind(**wanted, **seeded) if wanted or not options or n < 100 else None

    for kind in sd.DTWKMeans, sd.DTWKLMedian:
        if model := configured(kind):
            yield f"{kind.__name__}.fit", partial(model.fit, X)
            for method in ["predict", "transform", "score"] + ["fill_gaps"] * has_gaps:
                yield f"{kind.__name__}.{method}", partial(getattr(model, method), X)
    kinds = [sd.DTWCoresetSampler, sd.SeriesScaler]
    kinds += [sd.DTWImputer] if has_gaps else [sd.DTWSimplifier]
    kinds += [sd.DTWKNeighborsTransformer] if n <= 2000 and not has_gaps else []
    for kind in kinds:
        if model := configured(kind):
            yield f"{kind.__name__}.fit_transform", partial(model.fit_transform, X)
    distance = {key: options[key] for key in options.keys() & {"p", "window"}}
    if distance or not options:
        if "p" not in distance:
            yield "dtw_mean", partial(sd.dtw_mean, X, random_state=0, **distance)
        yield "dtw_median", partial(sd.dtw_median, X, random_state=0, **distance)
        score = partial(sd.dtw_silhouette_score, sample_size=500, random_state=0, **distance)
        yield "dtw_silhouette_score, 500 rows", partial(score, X, np.arange(n) % 2)


def calls(sources):
    """milliseconds a call, and that time in passes"""
    rate = 200**2 * 256**2 / seconds(partial(sd.pairwise_dtw, walks(200, 256), walks(200, 256)))
    for title, X, options in _cases():
        rows = X if isinstance(X, list) else unpadded(np.atleast_3d(np.nan_to_num(X)))
        one_pass = sum(len(x) ** 2 for x in rows) / rate
        show(f"[{title}]", "ms", "passes")
        for name, call in _calls(X, options):
            time = seconds(call)
            show(f"  {name}", 1e3 * time, time / one_pass)


def tables(sources):
    """series_from_frame on 5 million rows against pandas' sort, and the closure"""
    show("case", "seconds", "/ sort")
    rng, steps = np.random.default_rng(0), np.arange(5_000_000)
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(steps % 500, "h")
    frame = pd.DataFrame({"id": steps // 500, "time": times, "value": rng.random(len(steps))})
    shuffled = frame.sample(frac=1, random_state=0)
    cases = {"sorted": frame, "shuffled": shuffled, "text ids": shuffled.astype({"id": str})}
    for title, table in cases.items():
        time = seconds(partial(sd.series_from_frame, table, id="id", time="time"))
        show(title, time, time / seconds(partial(table.sort_values, ["id", "time"])))
    show(
        "metric_closure, 1000 points", seconds(partial(sd.metric_closure, rng.random((1000, 1000))))
    )


TABLES = [calls, tables]
