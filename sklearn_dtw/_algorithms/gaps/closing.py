"""Closing gaps for the estimators that compare all pairs of series.

Straight lines would make all series with a like gap resemble each other, and form a cluster.
So a gap follows one guide, from the training series that are nearest in shape. This is a small
part of the imputer's pipeline, and needs no trials.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import bridged, comparable, deviations, interpolated
from ..._engine.gaps.pieces import map_by_length
from ..._engine.resampling import resampled
from ..._engine.scaling import standardized
from ..representatives import is_well_observed
from ..weighted import Weighted, canonical
from .donors import nearest_donors, zeroed
from .guides import Recipe, at_length, regressed, sketched

# These constants change results.
# So many training series are looked at, and so many are kept, with at most so many steps.
_MOST_ROWS, _MOST_DONORS, _MOST_STEPS = 1024, 256, 1024
# A guide is made from so many. Twice as many, or a ridge from 0.003 to 0.1, do as well.
_NEAREST, _RECIPE = 16, Recipe((0.03,), 2)
# Means and deviations are the same if they differ by less than this share of the deviation.
_SAME = 1e-4


def _moments(series: Collection) -> np.ndarray:
    """Return the observed means and deviations, as an array (2, series, channel)."""
    series = series.compact()
    totals = np.add.reduceat(zeroed(series.values), series.starts)
    counts = np.add.reduceat(~np.isnan(series.values), series.starts, dtype=float)
    return np.array([totals / counts, deviations(series)])


def _are_same(moments: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (abs(moments - others) < _SAME * others[1]).all(axis=0)


def _shared_moments(series: Collection) -> np.ndarray:
    """Return the moments (2, 1, channel) that all series but the flat ones have, or else NaN."""
    moments = _moments(series)
    widest = np.take_along_axis(moments, moments[1:].argmax(axis=1, keepdims=True), axis=1)
    return np.where((_are_same(moments, widest) | (moments[1] == 0)).all(axis=0), widest, np.nan)


class Closer(NamedTuple):
    donors: np.ndarray  # (series, step, channel); without any, gaps get straight lines
    scaling: np.ndarray  # the `_shared_moments` of the training series

    @classmethod
    def by_lines(cls) -> "Closer":
        return cls(np.empty((0, 0, 0)), np.full((2, 1, 1), np.nan))

    @classmethod
    def of(cls, data: Weighted) -> "Closer":
        """Learn from series in order of value."""
        sample = data.series.take(slice(None, None, -(-len(data) // _MOST_ROWS)))
        rows = np.flatnonzero(is_well_observed(sample))
        kept = sample.take(rows[:: -(-len(rows) // _MOST_DONORS)]).compact()
        donors = resampled(comparable(kept), min(data.median_length(), _MOST_STEPS))
        return cls(donors.values.reshape(len(donors), -1, kept.n_channels), _shared_moments(sample))

    def _filled(self, series: Collection) -> np.ndarray:
        """Fill equally long series that lie end to end."""
        whole = series.values.reshape(len(series), -1, series.n_channels)
        x = sketched(whole, min(whole.shape[1], _MOST_STEPS))
        pool, levels = at_length(self.donors, x.shape[1]), np.nanmean(x, axis=1, keepdims=True)
        x, worth = x - levels, np.ones((len(x), len(pool)))
        _, in_shape = nearest_donors(x, levels, pool, worth, _NEAREST)
        (guides,) = regressed(x, *in_shape, ~np.isnan(x) * 1.0, _RECIPE)
        # A flat channel has no shape to go by, and stays flat.
        guides *= np.nanmax(whole, axis=1, keepdims=True) > np.nanmin(whole, axis=1, keepdims=True)
        return bridged(
            series, at_length(guides, whole.shape[1]).reshape(series.values.shape)
        ).values

    def filled(self, series: Collection, n_jobs: int | None) -> Collection:
        """Return the series with their gaps filled, which they remember. No row affects another."""
        if len(gappy := series.with_gaps()) == 0:
            return series
        if len(self.donors) == 0:
            return interpolated(series)
        values = series.values.copy()

        def fill(part: Collection) -> None:
            values[part.steps()] = self._filled(part.compact())

        map_by_length(fill, series.take(gappy), len(self.donors), n_jobs)
        return replace(series, values=values, observed=series.values)

    def closed(self, series: Collection, n_jobs: int | None) -> Collection:
        """Fill the series, and scale again those that were scaled by their observed values.

        Half of a trend is steeper than a whole one, once each is scaled on its own.
        """
        filled = self.filled(series, n_jobs)
        if filled is not series and not np.isnan(self.scaling).all():
            part = filled.take(series.with_gaps())
            mean, deviation = self.scaling
            is_scaled = _are_same(_moments(part.unfilled()), self.scaling)
            packed = part.compact()
            filled.values[part.steps()] = np.where(
                is_scaled.repeat(part.lengths, axis=0),
                mean + deviation * standardized(packed, True, True),
                packed.values,
            )
        return filled


def closed_from_each_other(series: Collection, n_jobs: int | None) -> Collection:
    if len(series.with_gaps()) == 0:
        return series
    return Closer.of(canonical(series, np.ones(len(series)))[0]).closed(series, n_jobs)
