"""Guides: guesses at the whole of a gappy series, by regression on its donors.

Arrays are laid out as in `donors.py`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._engine.gaps.pieces import as_collection
from ..._engine.gaps.warping import read_at, warp_times
from ..._engine.metric import SLACK, Metric
from .donors import nearest_donors, own_shifts, ratio, robust, unseen_variance


class Recipe(NamedTuple):
    """A way to make guides: one for each ridge, which is a share of the donors' variation."""

    ridges: Sequence[float]
    fall_off: float  # a donor's weight falls with this power of its cost
    # The price of a step off the diagonal, as a share of the series' variance, if the donors
    # are warped. Without one, a gap would swallow any stretch of a donor for free.
    stiffness: float | None = None


class DonorCounts(NamedTuple):
    """How many of the nearest donors are combined as they are, and how many are warped."""

    unwarped: int
    warped: int


# For donors as given, and in shape. Trust chooses among the guides, so these need only span
# what data calls for: a low ridge suits exact structure, and a high one noise.
RECIPES = (
    (Recipe((1e-4, 3e-3, 0.1), 1), Recipe((3e-3, 0.1), 2, 1.0), Recipe((0.03,), 2, 0.1)),
    (Recipe((3e-3, 0.1), 1), Recipe((0.03,), 2, 0.3)),
)
# For a series' own shifts.
OWN_RECIPE = Recipe((0.03,), 2)
N_GUIDES = (
    1 + len(OWN_RECIPE.ridges) + sum(len(recipe.ridges) for view in RECIPES for recipe in view)
)
# Warped donors are judged near the gaps. A step this share of the length away counts a quarter.
_NEARBY = 0.05
# So many values say little about a donor, as a level and a gain can fit them exactly.
_FEW_VALUES = 2
# A guide's size counts as known about as well as this many noisy values would tell it.
_SIZE_PRIOR = 4


def attention(x: np.ndarray) -> np.ndarray:
    """Return a weight for each value, which falls with the distance to the nearest gap."""
    steps, is_gap = np.arange(x.shape[1]), np.isnan(x).any(axis=2)
    before = np.maximum.accumulate(np.where(is_gap, steps, -np.inf), axis=1)
    after = np.minimum.accumulate(np.where(is_gap, steps, np.inf)[:, ::-1], axis=1)[:, ::-1]
    distances = np.minimum(steps - before, after - steps)[:, :, None]
    return ~np.isnan(x) / (1 + distances / (_NEARBY * len(steps))) ** 2


def regressed(
    x: np.ndarray, donors: np.ndarray, worth: np.ndarray, heed: np.ndarray, recipe: Recipe
) -> Iterator[np.ndarray]:
    """Yield the mean of `x` given its observed values, if it varies as its donors do.

    `heed` says how much each value matters, and is 0 in the gaps.
    """
    (n, m), shape = donors.shape[:2], x.shape
    donors, roots = donors.reshape(n, m, -1), np.sqrt(heed).reshape(n, 1, -1)
    design = donors - np.nan_to_num(x).reshape(n, 1, -1)
    design *= roots
    costs = np.einsum("nml,nml->nm", design, design)
    # Over a few values some donor is close by chance, so the costs are evened out.
    n_seen = np.count_nonzero(roots, axis=2)
    costs += np.sort(costs, axis=1)[:, m // 2, None] * (_FEW_VALUES / n_seen) ** 2
    closeness = ratio(costs.min(axis=1, keepdims=True), costs) ** recipe.fall_off
    weights = robust(closeness * worth, donors)[:, None]
    miss = weights @ design
    design -= miss
    design *= np.sqrt(weights).mT
    is_tall = m > design.shape[2]  # either system gives the same result, so take the smaller
    gram = design.mT @ design if is_tall else design @ design.mT
    # The size of the miss keeps nearly identical donors from being extrapolated.
    size = (np.trace(gram, axis1=1, axis2=2) + (miss**2).sum(axis=(1, 2)) / m)[:, None, None]
    size = np.where(size > 0, size, 1)
    gram, miss = gram / size, miss.mT / size
    for ridge in recipe.ridges:
        system = gram + ridge * np.eye(gram.shape[1])
        solution = np.linalg.solve(system, miss if is_tall else design @ miss)
        mix = np.sqrt(weights) * (design @ solution if is_tall else solution).mT
        yield ((weights * (1 + mix.sum(axis=2, keepdims=True)) - mix) @ donors).reshape(shape)


def warped(x: np.ndarray, donors: np.ndarray, stiffness: float, metric: Metric) -> np.ndarray:
    """Lay each donor over its series."""
    rows, guides = np.repeat(np.arange(len(x)), donors.shape[1]), as_collection(donors)
    penalties = stiffness * np.nanmean(x**2, axis=1).sum(axis=1)
    unwarped = (((donors - np.nan_to_num(x)[:, None]) * ~np.isnan(x)[:, None]) ** 2).sum((2, 3))
    series, guesses = as_collection(x).take(rows), SLACK * unwarped.ravel()
    times = warp_times(guides, series, metric, penalties[rows], guesses)
    return read_at(guides, times).values.reshape(donors.shape)


def shrunk(guides: np.ndarray, x: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Shrink guides (guide, series, step, channel) that swing more than the values bear out.

    The values tell little if the `plain` mean of its donors does most of its swinging in the gaps.
    """
    seen = ~np.isnan(x)
    n_seen, x = seen.sum(axis=1, keepdims=True), np.where(seen, x, 0)

    def mean(values: np.ndarray) -> np.ndarray:
        return (values * seen).sum(axis=-2, keepdims=True) / n_seen

    guides = guides - mean(guides)
    variances, covariances = mean(guides**2), mean(guides * x)
    noise = np.maximum(mean(x**2) - covariances * ratio(covariances, variances), 0)
    whole = plain.var(axis=1, keepdims=True)
    unseen = ratio(unseen_variance(whole, mean((plain - mean(plain)) ** 2)), whole)
    doubt = unseen * guides.var(axis=2, keepdims=True) + _SIZE_PRIOR * noise / n_seen
    gains = np.clip(ratio(covariances + doubt, variances + doubt), 0, 1)
    return guides * np.where(n_seen > _FEW_VALUES, gains, 1)


def make_guides(
    x: np.ndarray,
    levels: np.ndarray,
    pool: np.ndarray,
    worth: np.ndarray,
    counts: DonorCounts,
    metric: Metric,
) -> np.ndarray:
    """Return guides (guide, series, step, channel). The first is level, and needs no donor."""
    guides, seen, nearby = [np.zeros_like(x)], ~np.isnan(x) * 1.0, attention(x)
    guides += regressed(x, *own_shifts(x, nearby, counts.warped), nearby, OWN_RECIPE)
    views = list(nearest_donors(x, levels, pool, worth, max(counts)))
    for (donors, their_worth), recipes in zip(views, RECIPES, strict=True):
        for recipe in recipes:
            if recipe.stiffness is None:
                guides += regressed(x, donors, their_worth, seen, recipe)
            else:
                laid = warped(x, donors[:, : counts.warped], recipe.stiffness, metric)
                guides += regressed(x, laid, their_worth[:, : counts.warped], nearby, recipe)
    return shrunk(np.array(guides), x, views[0][0][:, : counts.warped].mean(axis=1))
