"""How well each series fits its cluster: its distance, and whether it is an outlier."""

from typing import Any

import numpy as np

from ..._engine.collection import Collection, starts_of
from ..._engine.distances import paired_costs
from ..._engine.metric import Metric
from ..._engine.parallel import map_chunks
from ..._engine.scaling import variances
from ..penalty import chosen_penalty
from ..representatives import observed_steps
from ..weighted import Weighted

# Tukey's fence for values that are "far out": so many interquartile ranges above the upper
# quartile. Long series have very similar distances, so it is also a multiple of the median.
_FENCE_RANGES, _FENCE_MEDIANS = 3, 1.5
# The quartiles of fewer members say too little of their cluster.
_FEWEST_MEMBERS = 8
# A difference under this share of the centres' range cannot be seen in a picture.
_INVISIBLE = 0.01
# A new series fits no cluster if it is this many times as far as the training series were.
_TIMES_USUAL = 3
# A centre with less than this share of the liveliest centre's spread suits flat series.
_FLAT_CENTER = 0.2


def _picked(series: Collection, lengths: np.ndarray) -> Collection:
    """Repeat or skip steps to reach new lengths. Averaging would make short copies smoother."""
    steps = np.arange(lengths.sum()) - np.repeat(starts_of(lengths), lengths)
    strides = np.repeat((series.lengths - 1) / np.maximum(lengths - 1, 1), lengths)
    places = np.repeat(series.starts, lengths) + np.rint(steps * strides).astype(np.int64)
    return Collection.end_to_end(series.values[places], lengths)


def step_distances(
    series: Collection, labels: np.ndarray, centers: Collection, metric: Metric, n_jobs: int | None
) -> np.ndarray:
    """Return each series' distance to its own centre, for each observed step.

    The centre is brought to the series' length, and gaps match anything.
    """
    order = np.argsort(series.lengths, stable=True)
    lengths, costs = series.lengths[order], np.empty(len(series))
    metric = metric.skipping_gaps() if np.isnan(series.values).any() else metric

    def measure(part: slice) -> None:
        rows = order[part]
        own = _picked(centers.take(labels[rows]), lengths[part])
        costs[rows] = paired_costs(own, series.take(rows), metric)

    map_chunks(measure, metric.cells(lengths, lengths) * series.n_channels, n_jobs)
    return metric.root(costs / observed_steps(series))


def fair_to_lengths(metric: Metric, series: Collection, centers: Collection) -> Metric:
    """Add a penalty if lengths differ. Free warping hides more noise in a longer series."""
    if np.ptp(series.lengths) == 0:
        return metric
    automatic = chosen_penalty(None, Weighted(centers, np.ones(len(centers))), metric.p)
    # The steps of a short centre are far apart in value, so warping gains more against it.
    stretch = max(np.median(series.lengths) / np.median(centers.lengths), 1)
    return metric.with_penalty(max(metric.penalty, stretch * automatic))


def _fence(distances: np.ndarray) -> Any:
    low, median, high = np.quantile(distances, [0.25, 0.5, 0.75])
    return max(high + _FENCE_RANGES * (high - low), _FENCE_MEDIANS * median)


def _invisible(centers: Collection) -> float:
    return _INVISIBLE * float(np.ptp(centers.values, axis=0).max())


def far_out(distances: np.ndarray, labels: np.ndarray, centers: Collection) -> np.ndarray:
    """Mark the distances that stand out both in their own cluster and among all series."""
    fences = np.full(len(centers), max(_fence(distances), _invisible(centers)))
    for label in np.flatnonzero(np.bincount(labels) >= _FEWEST_MEMBERS):
        fences[label] = max(fences[label], _fence(distances[labels == label]))
    return distances > fences[labels]


def far_beyond(distances: np.ndarray, usual: np.ndarray, centers: Collection) -> np.ndarray:
    """Mark the distances that dwarf those of the training series, however many of them do."""
    return distances > np.maximum(_TIMES_USUAL * usual, _invisible(centers))


def wrongly_flat(series: Collection, labels: np.ndarray, centers: Collection) -> np.ndarray:
    """Mark the flat series whose centres vary.

    Their distance need not stand out: a flat line is fairly near to every noisy series.
    """
    spreads = np.sqrt(variances(centers))
    varies = spreads > np.maximum(_FLAT_CENTER * spreads.max(), _invisible(centers))
    return (variances(series) == 0) & (series.lengths > 1) & varies[labels]


def alone(sizes: np.ndarray) -> np.ndarray:
    """Mark the clusters that one series has to itself, where the others have many."""
    return (sizes == 1) & (sizes.mean() >= _FEWEST_MEMBERS)
