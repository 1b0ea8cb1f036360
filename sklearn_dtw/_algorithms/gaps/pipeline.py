"""The one way in which gaps are filled, by the imputer and by the clusterers.

Donors give several guides (`donors.py`, `guides.py`). Each guide is bent to meet the edges
of the gap. These fillings and the straight line are blended as trials on the training
series call for (`trials.py`, `trust.py`), and the result is held to the rules (`rules.py`).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.filling import bridged, deviations, interpolated
from ..._engine.gaps.pieces import Pieces, find_gaps, map_pieces
from ..._engine.metric import Metric
from ..job import stay_silent
from .donors import worth_of
from .guides import DonorCounts, make_guides
from .rules import Rules
from .trials import Trials
from .trust import N_METHODS, NO_EVIDENCE, Evidence, kinds_of

# A few values may lie close by chance, so in trials a series' spread is taken as no less than
# the usual one times this, over the number of its values.
_SPREAD_PRIOR = 2


@dataclass(frozen=True)
class Filler:
    """Complete series from which the gaps of others are filled."""

    donors: Collection
    were_seen: Collection  # 1 for an observed value, and 0 for a filled one
    units: np.ndarray  # the usual spread of each channel, in which all count alike
    counts: DonorCounts
    metric: Metric  # of which only the window matters

    @classmethod
    def of(cls, donors: Collection, counts: DonorCounts, metric: Metric) -> "Filler":
        # Where all donors are flat, their levels give the unit, which must scale with the data.
        sizes = zip(deviations(donors).T, donors.values[donors.starts].T, strict=True)
        units = [
            np.median(spreads[spreads > 0])
            if spreads.any()
            else np.ptp(levels) or abs(levels[0]) or 1.0
            for spreads, levels in sizes
        ]
        were_seen = Collection(
            ~np.isnan(donors.unfilled().values) * 1.0, donors.starts, donors.lengths
        )
        return cls(donors, were_seen, np.array(units), counts, metric)

    def fillings(self, pieces: Pieces, own: np.ndarray) -> np.ndarray:
        """Return the pieces as each method fills them: (method, piece, step, channel)."""
        levels = np.nanmean(pieces.x, axis=1, keepdims=True)
        x, pool = (pieces.x - levels) / self.units, pieces.same_stretch_of(self.donors) / self.units
        worth = worth_of(x, pieces.same_stretch_of(self.were_seen), own[pieces.rows])
        metric = Metric(radius=self.metric.radius_for(pieces.series_length))
        guides = make_guides(x, levels / self.units, pool, worth, self.counts, metric)
        series = Collection.of_array(x)
        each = series.take(np.tile(np.arange(len(x)), len(guides)))
        guides = guides.reshape(-1, series.n_channels)
        bent = bridged(each, guides).values
        fillings = np.concatenate([interpolated(series).values, bent, guides])
        return fillings.reshape(N_METHODS, *x.shape) * self.units + levels

    def evidence(
        self, trials: Trials, own: np.ndarray, n_jobs: int | None, report: Callable = stay_silent
    ) -> Evidence:
        """Measure each method's errors on hidden values, in units of their series' spread."""
        series, truths = trials.series, trials.truth.compact()
        n_seen = np.add.reduceat(~np.isnan(truths.values), truths.starts, dtype=float)
        spreads = np.hypot(deviations(truths), self.units * _SPREAD_PRIOR / n_seen)
        gaps = find_gaps(series)
        is_hidden = np.isnan(series.compact().values) & ~np.isnan(truths.values)
        so_far = np.cumsum(np.pad(is_hidden, [(1, 0), (0, 0)]), axis=0)
        firsts = truths.starts[gaps.rows] + gaps.firsts
        # A series' own gaps have no truth to be measured against.
        is_trial = so_far[firsts + gaps.sizes, gaps.channels] > so_far[firsts, gaps.channels]
        kinds, gaps = kinds_of(gaps, series)[is_trial], gaps.take(is_trial)

        def measure(pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
            piece, step, channel = pieces.places
            rows = pieces.rows[piece]
            truth = trials.truth.values[series.starts[rows] + pieces.first + step, channel]
            errors = self.fillings(pieces, own)[:, piece, step, channel] - truth
            is_known = ~np.isnan(truth)
            return (errors / spreads[rows, channel])[:, is_known], pieces.gaps[is_known]

        found = map_pieces(measure, series, gaps, len(self.donors), n_jobs, report)
        if not found:
            return NO_EVIDENCE
        errors, numbers = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
        return Evidence.of(errors, numbers, kinds)

    def fill_into(
        self,
        out: np.ndarray,
        series: Collection,
        trust: np.ndarray,
        rules: Rules,
        n_jobs: int | None,
        own: np.ndarray | None = None,
        report: Callable[[float], Any] = stay_silent,
    ) -> None:
        """Fill the series' gaps in a copy of their buffer.

        `own` is each series' place among the donors, or -1.
        """
        gaps = find_gaps(series)
        kinds, own = kinds_of(gaps, series), np.full(len(series), -1) if own is None else own

        def fill(pieces: Pieces) -> None:
            fillings, (piece, step, channel) = self.fillings(pieces, own), pieces.places
            line, *others = fillings[:, piece, step, channel]
            weights = trust[kinds[pieces.gaps], 1:].T
            filled = np.where(np.isnan(pieces.x), fillings[0], pieces.x)
            filled[pieces.places] += sum(
                weight * (other - line) for weight, other in zip(weights, others, strict=True)
            )
            steps = series.starts[pieces.rows[piece]] + pieces.first + step
            out[steps, channel] = rules.enforced(filled, pieces.x)[pieces.places]

        map_pieces(fill, series, gaps, len(self.donors), n_jobs, report)
