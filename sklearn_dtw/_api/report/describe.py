"""A report on fitted clusters: a table of their members, and one of the clusters."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ..._algorithms.gaps.closing import closed_from_each_other
from ..._algorithms.report import members as judge
from ..._algorithms.report.resamples import best_jaccards, from_each_cluster, jittered
from ..._algorithms.representatives import observed_steps
from ..._algorithms.silhouette import silhouettes
from ..._boundary import parameters as check
from ..._boundary.pipelines import final_estimator
from ..._boundary.public import public
from ..._engine.float32 import in_float32
from ..estimator import SavedEstimator
from ..progress import counting
from .clustered import Clustered, from_model, is_model, read_ids

if TYPE_CHECKING:
    import pandas as pd

# Silhouettes are exact up to this many series. Above, a mean distance to a cluster is taken
# on a sample of its members, whose error is about a tenth of their spread.
_EXACT_SERIES, _SILHOUETTE_MEMBERS = 1000, 100
# A refit gets half of each cluster. A bootstrap sample would share more with the first fit.
_REFIT_SHARE = 0.5
# The most rows of a refit, beside a few from each cluster that would be lost among them.
_MOST_REFIT_ROWS, _FEWEST_REFIT_MEMBERS = 500, 10


def _silhouettes(found: Clustered, codes: np.ndarray, rng: Any, verbose: Any) -> np.ndarray:
    n, k, against = len(codes), codes.max() + 1, None
    if k == 1:
        return np.full(n, np.nan)
    if n > _EXACT_SERIES:
        against = from_each_cluster(found.by_value, codes, np.full(k, _SILHOUETTE_MEMBERS), rng)
    n_pairs = n * (n if against is None else len(against))
    series = closed_from_each_other(found.series, found.n_jobs)
    # Beside the error of sampling, that of float32 is nothing.
    metric = found.metric if against is None else in_float32(found.metric, series.take(against))
    with counting("silhouette", verbose, n_pairs, "pairs") as advance:
        return silhouettes(series, codes, metric, found.n_jobs, advance, against)


def _refitted(found: Clustered, rows: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Return the labels that a fresh copy of the clusterer gives to some of the series."""
    model = clone(found.clusterer)
    own = model.get_params()
    changes = {"random_state": int(rng.integers(2**31)), "verbose": 0, "trailing_nan": "missing"}
    if own["n_clusters"] not in (None, "auto"):  # new series may lack some of the clusters
        changes["n_clusters"] = k
    if not isinstance(own.get("init", ""), str):  # given centres would always be found again
        changes["init"] = "k-means++"
    model.set_params(**{name: value for name, value in changes.items() if name in own})
    with warnings.catch_warnings():  # the user has seen those of the fit itself
        warnings.simplefilter("ignore", UserWarning)
        return model.fit(jittered(found.series.take(rows), found.distances[rows], rng)).labels_


def _stabilities(
    found: Clustered, codes: np.ndarray, n_refits: int, rng: Any, verbose: Any
) -> np.ndarray:
    sizes, k = np.bincount(codes), int(codes.max()) + 1
    if n_refits == 0 or len(codes) < 2 * max(k, 2):
        return np.full(k, np.nan)
    fewest = np.maximum(sizes * _MOST_REFIT_ROWS / len(codes), _FEWEST_REFIT_MEMBERS)
    counts, total = np.minimum(sizes * _REFIT_SHARE, fewest), np.zeros(k)
    with counting("stability", verbose, n_refits, "refits") as advance:
        for _ in range(n_refits):
            rows = from_each_cluster(found.by_value, codes, counts, rng)
            others = np.unique(_refitted(found, rows, k, rng), return_inverse=True)[1]
            total += best_jaccards(codes[rows], others)
            advance(1)
    return total / n_refits


def _outliers(found: Clustered) -> np.ndarray:
    series, labels, centers, model = found.series, found.labels, found.centers, found.clusterer
    marks = judge.far_out(found.distances, labels, centers)
    marks |= judge.wrongly_flat(series, labels, centers)
    if np.array_equal(labels, model.labels_):
        return marks | judge.alone(np.bincount(labels))[labels]
    # New series may be too few, or too odd, to be judged by each other alone.
    if (usual := getattr(model, "_usual_distances", None)) is not None:
        as_in_fit = judge.step_distances(series, labels, centers, found.metric, found.n_jobs)
        marks |= judge.far_beyond(as_in_fit, usual[labels], centers)
    return marks


@public
def describe_clusters(
    model: Any,
    X: Any,
    *,
    ids: Any = None,
    n_refits: int = 10,
    verbose: int = 0,
    random_state: Any = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table of how each series fits its cluster, and one of how good each cluster is.

    All figures use the model's own distance, on the series as they reach the clusterer. The
    time is linear in the number of series. This needs pandas. See :ref:`report`.

    Parameters
    ----------
    model : clusterer or Pipeline
        A fitted clusterer of this package, or a Pipeline or search that ends in one.
    X : array, table or list of series
        The training series, or new ones.
    ids : array-like of shape (n,), default=None
        A name for each series. By default, the index or the keys of `X`, or row numbers.
    n_refits : int, default=10
        The refits from which `stability` is found. With 0, it is NaN.
    verbose : int, default=0
        If positive, show progress bars.
    random_state : int or RandomState, default=0
        Fixes the samples, so that a report is the same each time.

    Returns
    -------
    members : pandas.DataFrame
        A row for each series, indexed by id, with these columns:

        - ``cluster``: its label.
        - ``distance``: to its centre or medoid, for each observed step, in the series' units.
        - ``silhouette``: from -1 to 1; under 0, it is nearer to another cluster's members.
        - ``observed``: the share of its values that are not gaps.
        - ``outlier``: whether it fits no cluster.
    clusters : pandas.DataFrame
        A row for each cluster that has members in `X`, indexed by label, with these columns:

        - ``size``: its number of members.
        - ``typical``: the id of its well-observed member that is nearest to the centre.
        - ``silhouette``: the mean of its members'.
        - ``stability``: its mean Jaccard agreement with the most similar cluster of refits
          on random halves with fresh noise. Trust a cluster over 0.8, and not one under 0.6.

    Examples
    --------
    >>> from sklearn_dtw import DTWKMeans, describe_clusters
    >>> from sklearn_dtw.datasets import make_peaks
    >>> X, _ = make_peaks(60, random_state=0)
    >>> members, clusters = describe_clusters(DTWKMeans(2, random_state=0).fit(X), X)
    >>> list(members.columns)
    ['cluster', 'distance', 'silhouette', 'observed', 'outlier']
    >>> clusters["size"].tolist(), bool(clusters["stability"].min() > 0.8)
    ([30, 30], True)
    """
    import pandas as pd

    n_refits, rng = check.check_count("n_refits", n_refits, 0), check.check_rng(random_state)
    if is_model(model):
        check_is_fitted(model)
    if not isinstance(final_estimator(model), SavedEstimator):
        raise TypeError(
            "model must be a clusterer of sklearn_dtw, or a Pipeline that ends in one; got "
            f"{type(model).__name__}. For plain labels, use dtw_silhouette_samples."
        )
    found = from_model(model, X)
    index = read_ids(ids, found.given.ids, len(found.labels))
    index = index if isinstance(index, pd.Index) else pd.Index(index)
    used, codes = np.unique(found.labels, return_inverse=True)
    members = {
        "cluster": found.labels,
        "distance": found.distances,
        "silhouette": _silhouettes(found, codes, rng, verbose),
        "observed": observed_steps(found.given.series) / found.given.series.lengths,
        "outlier": _outliers(found),
    }
    clusters = {
        "size": np.bincount(codes),
        "typical": index[found.typical[used]].to_flat_index(),
        "silhouette": np.bincount(codes, members["silhouette"]) / np.bincount(codes),
        "stability": _stabilities(found, codes, n_refits, rng, verbose),
    }
    return pd.DataFrame(members, index), pd.DataFrame(clusters, pd.Index(used, name="cluster"))
