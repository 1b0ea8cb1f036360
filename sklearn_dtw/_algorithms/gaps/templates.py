"""Templates: the centres as a cluster's gappy series are filled from them.

A centre is a poor guide as it stands: it is short, or its time axis is bent to suit
unconstrained warping. Its template is its members' mean on their own time axis.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import bridged, gap_places, remembering
from ..._engine.gaps.warping import read_at, warp_times
from ..._engine.metric import SLACK, Metric
from ..._engine.resampling import resampled
from ..._engine.scaling import variances
from ..lloyd import Clustering
from ..weighted import Weighted
from .donors import robust

# A template is made from a sample of its members: this many in all, within limits a cluster.
_SAMPLE_ROWS, _FEWEST_ROWS, _MOST_ROWS = 384, 24, 96
# Rounds in which the members' levels and the template are fitted to each other.
_LEVEL_ROUNDS = 8
# A filled value counts this much, and so matters only where no member has a value.
_FILLED_WEIGHT = 1e-3
# The price of a step off the diagonal when a series is measured, as a share of its variance.
_STIFFNESS = 0.5


class Members(NamedTuple):
    """The series that templates were made from, as the fit filled them."""

    series: Collection
    labels: np.ndarray

    def to_arrays(self) -> dict[str, np.ndarray]:
        series, gaps = self.series.compact(), gap_places(self.series)
        return {
            "values": series.values,
            "lengths": series.lengths,
            "gaps": gaps,
            "labels": self.labels,
        }

    @classmethod
    def from_arrays(cls, kept: dict[str, np.ndarray]) -> "Members":
        return cls(remembering(kept["values"], kept["lengths"], kept["gaps"]), kept["labels"])


def mean_and_residuals(members: Collection, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean of the observed values, and their weighted departures from it.

    Each member's own level is set aside: a plain mean would jump wherever a member that lies
    high or low starts or stops.
    """
    length = Weighted(members, weights).median_length()

    def even(series: Collection) -> np.ndarray:
        return resampled(series, length).values.reshape(len(members), length, -1)

    x = even(members)
    middle = np.sort(x.mean(axis=1), axis=0)[len(x) // 2]
    x -= middle
    weights = robust(weights, x)[:, None, None]
    seen = None if members.observed is None else members.unfilled().compact()
    if seen is None or not (gaps := np.isnan(seen.values)).any():
        mean = (weights * x).sum(axis=0)
        return middle + mean, np.sqrt(weights) * (x - mean)
    counts = even(replace(seen, values=np.where(gaps, _FILLED_WEIGHT, 1)))
    shape = np.zeros(x.shape[1:])
    for _ in range(_LEVEL_ROUNDS):
        levels = np.average(x - shape, axis=1, weights=counts, keepdims=True)
        shape = np.average(x - levels, axis=0, weights=counts * weights)
    level = (weights * levels).sum(axis=0)
    residuals = levels - level + counts * (x - levels - shape)
    return middle + level + shape, np.sqrt(weights) * residuals


def template_of(members: Collection, weights: np.ndarray) -> np.ndarray:
    return mean_and_residuals(members, weights)[0]


def make_templates(state: Clustering, rng: np.random.Generator) -> tuple[Collection, Members]:
    """Return a template for each centre. A centre without members is its own."""
    templates, rows = list(state.centers), []
    count = min(max(_SAMPLE_ROWS // len(templates), _FEWEST_ROWS), _MOST_ROWS)
    for label, members in state.clusters().items():
        sample = state.data.take(members).sample(count, rng)
        templates[label] = template_of(sample.series, sample.weights)
        rows.append([sample.series.starts, sample.series.lengths, np.full(len(sample), label)])
    starts, lengths, labels = np.hstack(rows)
    sampled = replace(state.data.series, starts=starts, lengths=lengths)
    return Collection.of(templates), Members(sampled, labels)


def filled_along(templates: Collection, series: Collection, metric: Metric) -> Collection:
    """Fill each series along the template at its position alone, to measure it by its centre."""
    guides, penalties = resampled(templates, series.lengths), _STIFFNESS * variances(series)
    squares = np.nan_to_num(series.compact().values - guides.values) ** 2
    unwarped = np.add.reduceat(squares, guides.starts).sum(axis=1)
    times = warp_times(guides, series, metric._replace(p=2.0), penalties, SLACK * unwarped)
    return bridged(series, read_at(guides, times).values)
