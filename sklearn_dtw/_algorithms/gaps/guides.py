"""Guides: guesses at the whole of a gappy series, by regression on its donors.

Arrays are laid out as in `donors.py`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..._engine.collection import Collection
from ..._engine.gaps.systems import solve_positive
from ..._engine.gaps.warping import read_at, warp_times
from ..._engine.metric import SLACK, Metric
from ..._engine.resampling import resampled
from .donors import nearest_donors, own_shifts, ratio, robust, unseen_variance, zeroed


class Recipe(NamedTuple):
    """A way to make guides: one for each ridge, which is a share of the donors' variation."""

    ridges: Sequence[float]
    fall_off: float  # a donor's weight falls with this power of its cost


class DonorCounts(NamedTuple):
    """How many of the nearest donors are combined as they are, and how many are warped."""

    unwarped: int
    warped: int


# For donors as given, and in shape. Trust chooses among the guides, so these need only span
# what data calls for: a low ridge suits exact structure, and a high one noise.
UNWARPED_RECIPES = Recipe((1e-4, 3e-3, 0.1), 1), Recipe((3e-3, 0.1), 1)
# The same for warped donors, by the price of a step off the diagonal, as a share of the series'
# variance. Without one, a gap would swallow any stretch of a donor for free.
WARPED_RECIPES = ({1.0: Recipe((3e-3, 0.1), 2), 0.1: Recipe((0.03,), 2)}, {0.3: Recipe((0.03,), 2)})
# For a series' own shifts.
OWN_RECIPE = Recipe((0.03,), 2)
N_GUIDES = 1 + sum(
    len(recipe.ridges)
    for recipe in chain([OWN_RECIPE], UNWARPED_RECIPES, *map(dict.values, WARPED_RECIPES))
)
# Warps are smooth, so those of a series that has this many steps twice or more are found on a
# sketch of about this length. With 128, sharp edges were filled 4% worse.
_SKETCH_STEPS = 160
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
) -> list[np.ndarray]:
    """Return, for each ridge, the mean of `x` given its observed values, if it varies as donors do.

    `heed` says how much each value matters, and is 0 in the gaps.
    """
    (n, m), shape = donors.shape[:2], x.shape
    donors, roots = donors.reshape(n, m, -1), np.sqrt(heed).reshape(n, 1, -1)
    design = donors - zeroed(x).reshape(n, 1, -1)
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
    diagonal = np.einsum("nii->ni", gram)  # a view
    size = diagonal.sum(axis=1)[:, None, None] + miss @ miss.mT / m
    size = np.where(size > 0, size, 1)
    gram /= size
    target, unridged = (miss if is_tall else miss @ design.mT) / size, diagonal.copy()
    solutions = np.empty((n, len(recipe.ridges), gram.shape[1]))
    for number, ridge in enumerate(recipe.ridges):
        diagonal[:] = unridged + ridge
        solutions[:, number] = solve_positive(gram, target[:, 0])
    mix = np.sqrt(weights) * (solutions @ design.mT if is_tall else solutions)
    guides = (weights * (1 + mix.sum(axis=2, keepdims=True)) - mix) @ donors
    return list(guides.swapaxes(0, 1).reshape(-1, *shape))


def at_length(x: np.ndarray, length: int) -> np.ndarray:
    """Resample an array (..., step, channel)."""
    if length == x.shape[-2]:
        return x
    return resampled(Collection.of_array(x), length).values.reshape(*x.shape[:-2], length, -1)


def sketched(x: np.ndarray, length: int) -> np.ndarray:
    """Shorten gappy series. A step is the mean of what was observed in it, if anything was."""
    seen = at_length(~np.isnan(x) * 1.0, length)
    return at_length(zeroed(x), length) / np.where(seen > 0, seen, np.nan)


def warped(
    x: np.ndarray, donors: np.ndarray, stiffnesses: Iterable[float], metric: Metric
) -> Iterator[np.ndarray]:
    """Lay each donor over its series, once for each price of a step off the diagonal."""
    n, m, length, _ = donors.shape
    rows, n_steps = np.repeat(np.arange(n), m), length // max(length // _SKETCH_STEPS, 1)
    variances = ((zeroed(x) ** 2).sum(axis=1) / (~np.isnan(x)).sum(axis=1)).sum(axis=1)
    x, sketches = sketched(x, n_steps), at_length(donors, n_steps)
    misses = (sketches - zeroed(x)[:, None]).reshape(n, m, -1)
    unwarped = SLACK * (np.square(misses, out=misses) @ ~np.isnan(x).reshape(n, -1, 1)).ravel()
    pairs, guides = (
        (Collection.of_array(sketches), Collection.of_array(x).take(rows)),
        Collection.of_array(donors),
    )
    for stiffness in stiffnesses:
        penalties = stiffness * variances[rows]
        times = warp_times(*pairs, metric.shortened(n_steps / length), penalties, unwarped)
        times *= (length - 1) / (n_steps - 1)
        laid = read_at(guides, at_length(times.reshape(n * m, -1, 1), length))
        yield laid.values.reshape(donors.shape)


def shrunk(guides: np.ndarray, x: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Shrink guides (guide, series, step, channel) that swing more than the values bear out.

    The values tell little if the `plain` mean of its donors does most of its swinging in the gaps.
    """
    seen = ~np.isnan(x)
    n_seen, x = seen.sum(axis=1, keepdims=True), zeroed(x)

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
    views, plains = nearest_donors(x, levels, pool, worth, max(counts)), []
    for view, recipe, recipes in zip(views, UNWARPED_RECIPES, WARPED_RECIPES, strict=True):
        guides += regressed(x, *view, seen, recipe)
        donors, their_worth = (np.ascontiguousarray(one[:, : counts.warped]) for one in view)
        plains.append(donors.mean(axis=1))
        for laid, own in zip(warped(x, donors, recipes, metric), recipes.values(), strict=True):
            guides += regressed(x, laid, their_worth, nearby, own)
    return shrunk(np.array(guides), x, plains[0])
