"""Filling gaps from similar series.

For each gappy series, the nearest donors are warped onto it. A ridge regression on the
observed values combines them into one guide, and the gap is bridged along that guide.
The guides from a loose and a stiff alignment are averaged.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..._engine.collection import Collection
from ..._engine.distances import paired_costs
from ..._engine.gaps.filling import bridged, interpolated, warped
from ..._engine.limits import check_fillable
from ..._engine.metric import SLACK, Metric
from ..._engine.parallel import chunks, run
from ..._engine.resampling import resampled
from ..._engine.scaling import damp, variances
from ..weighted import canonical
from .outliers import is_wild

# Prices of a step off the diagonal, as shares of the series' variance.
_STIFFNESSES = 0.5, 0.05
# Donors are shortlisted, this many for each neighbour, by sketches of this length.
_SHORTLIST, _SKETCH_STEPS = 6, 32
# A neighbour's weight falls with this power of its cost.
_FALL_OFF = 3
_RIDGE = 0.05
# Gappy donors start with straight lines, which each pass replaces with better values.
_DONOR_PASSES = 3
# Under this share of gaps, donors seldom lack the same steps, and one pass will do.
_FEW_GAPS = 0.01
# Gaps shorter than this lean more on a straight line than on the donors.
_HALF_TRUST = 0.1
# Each part makes many small NumPy calls, during which threads take turns.
_CHUNK_SCALE = 4


def _sketches(series: Collection) -> np.ndarray:
    return resampled(series, _SKETCH_STEPS).values.reshape(len(series), -1)


def _damped_if_all_livelier(donors: Collection, targets: Collection, m: int) -> Collection:
    """Shrink a series' m donors if none is as quiet as it is. Otherwise the weights will do."""
    plain = donors.compact()
    damped = plain.values.copy()
    damp(damped, targets)
    before, after = (values.reshape(len(donors) // m, m, -1) for values in (plain.values, damped))
    are_all_damped = (before != after).any(axis=2).all(axis=1)
    before[are_all_damped] = after[are_all_damped]
    return plain


def _combine(x: np.ndarray, guides: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Merge guides (series, donor, step, channel) to suit series (series, step, channel)."""
    n, m = costs.shape
    least = costs.min(axis=1, keepdims=True)
    weights = np.divide(least, costs, out=np.ones_like(costs), where=costs > 0) ** _FALL_OFF
    weights /= weights.sum(axis=1, keepdims=True)
    # Costs say nothing of what a donor holds inside the gap.
    weights[is_wild(guides, np.nanmean(x, axis=1)[:, None, None], weights)] = 0
    weights /= weights.sum(axis=1, keepdims=True)
    guides, x = guides.reshape(n, m, -1), x.reshape(n, -1)
    # Taken relative to one donor, so that identical donors have no spread at all.
    mean = guides[:, 0] + np.einsum("nm,nml->nl", weights, guides - guides[:, :1])
    spread = (guides - mean[:, None]) * np.sqrt(weights)[:, :, None]
    design, residual = spread * ~np.isnan(x)[:, None], np.nan_to_num(x - mean)
    gram = design @ design.transpose(0, 2, 1)
    # The residual's own size keeps near-identical donors from being extrapolated.
    ridge = _RIDGE * (np.trace(gram, axis1=1, axis2=2) + (residual**2).sum(axis=1) / m)
    gram += np.where(ridge > 0, ridge, 1)[:, None, None] * np.eye(m)
    mix = np.linalg.solve(gram, design @ residual[:, :, None])
    return mean + (mix * spread).sum(axis=1)


@dataclass(frozen=True)
class Imputer:
    donors: Collection
    n_neighbors: int
    metric: Metric
    n_jobs: int | None

    def _shortlist(
        self, series: Collection, sketches: np.ndarray, own: np.ndarray | None
    ) -> np.ndarray:
        """Return the donors that are nearest without warping, but for a series' own."""
        queries = _sketches(interpolated(series))
        # Interpolated stretches are guesses, and count for little.
        trust = np.where(np.isnan(_sketches(series)), 0.3, 1.0)
        costs = np.array(
            [
                cdist([query], sketches, "sqeuclidean", w=weights)[0]
                for query, weights in zip(queries, trust, strict=True)
            ]
        )
        available = len(sketches)
        if own is not None:
            costs[np.arange(len(own)), own] = np.inf
            available -= 1
        size = min(_SHORTLIST * self.n_neighbors, available)
        nearest = np.argpartition(costs, size - 1, axis=1)[:, :size]
        ranking = np.argsort(np.take_along_axis(costs, nearest, axis=1), axis=1, stable=True)
        return np.take_along_axis(nearest, ranking, axis=1)

    def _guides(self, series: Collection, shortlist: np.ndarray) -> np.ndarray:
        """Return a guide for each of some series of one length, end to end."""
        (n, size), length = shortlist.shape, int(series.lengths[0])
        m, rows, scale = min(self.n_neighbors, size), np.arange(n), variances(series)
        donors = resampled(self.donors.take(shortlist.ravel()), length)
        x, guides = series.values.reshape(n, length, -1), []
        # Each alignment costs no more than the stiffer one before it, or than none at all.
        misses = np.nan_to_num(donors.values.reshape(n, size, length, -1) - x[:, None], copy=False)
        best_costs = np.sort(np.einsum("nslc,nslc->ns", misses, misses))[:, :m]
        for share in _STIFFNESSES:
            pairs = donors, series.take(np.repeat(rows, size)), self.metric.skipping_gaps()
            limits = np.repeat(SLACK * best_costs[:, -1], size)
            costs = paired_costs(*pairs, np.repeat(share * scale, size), limits).reshape(n, size)
            best = np.argsort(costs, axis=1, stable=True)[:, :m]
            best_costs = np.take_along_axis(costs, best, axis=1)
            chosen = donors.take((best + size * rows[:, None]).ravel())
            targets = series.take(np.repeat(rows, m))
            pairs = _damped_if_all_livelier(chosen, targets, m), targets, self.metric
            laid = warped(*pairs, np.repeat(share * scale, m), SLACK * best_costs.ravel()).values
            guides.append(_combine(x, laid.reshape(n, m, length, -1), best_costs))
        return np.mean(guides, axis=0).reshape(n * length, -1)

    def fill_into(
        self, out: np.ndarray, series: Collection, gappy: np.ndarray, are_donors: bool = False
    ) -> None:
        """Fill gappy rows in a copy of their buffer. A donor is not filled from itself."""
        if len(gappy) == 0:
            return
        check_fillable(series.lengths[gappy], self.metric)
        sketches = _sketches(self.donors)

        def fill(rows: np.ndarray) -> None:
            part = series.take(rows).compact()
            shortlist = self._shortlist(part, sketches, rows if are_donors else None)
            guides = self._guides(part, shortlist)
            out[series.take(rows).steps()] = bridged(part, guides, _HALF_TRUST).values

        parts, lengths = [], series.lengths[gappy]
        cells = (self.metric.cells(lengths, lengths) + 64 * lengths) * series.n_channels
        cells = cells * _SHORTLIST * self.n_neighbors
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            parts += [gappy[alike[part]] for part in chunks(cells[alike], _CHUNK_SCALE, 1)]
        run(fill, parts, self.n_jobs, cells.sum(), _CHUNK_SCALE)


def choose_donors(series: Collection, limit: int, rng: np.random.Generator) -> Collection:
    """Return up to `limit` distinct series, the complete ones first, gaps still open."""
    distinct = canonical(series, np.ones(len(series)))[0].series
    has_gaps = np.zeros(len(distinct))
    has_gaps[distinct.with_gaps()] = 1
    chosen = np.argsort(has_gaps + rng.random(len(distinct)))[:limit]
    return distinct.take(np.sort(chosen)).compact()


def complete_donors(
    donors: Collection, n_neighbors: int, metric: Metric, n_jobs: int | None
) -> Collection:
    """Return donors without gaps: filled from each other, unless enough have none."""
    gappy = donors.with_gaps()
    if len(donors) - len(gappy) >= max(_SHORTLIST * n_neighbors, len(gappy) // 2):
        return donors.take(np.delete(np.arange(len(donors)), gappy))
    filled, is_sparse = interpolated(donors), np.isnan(donors.values).mean() < _FEW_GAPS
    for _ in range(0 if len(donors) == 1 else 1 if is_sparse else _DONOR_PASSES):
        imputer, values = Imputer(filled, n_neighbors, metric, n_jobs), filled.values.copy()
        imputer.fill_into(values, donors, gappy, are_donors=True)
        filled = Collection(values, donors.starts, donors.lengths)
    return filled
