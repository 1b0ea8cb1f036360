"""Sensitivity sampling: Lemma 16 and Theorem 20 of Conradi, Kolbe, Psarros and Rohde.

A sample is one multiplier for each row, zero off the sample, whose mean is 1.
"""

import numpy as np

from ..weighted import draw

# Lemma 16's alpha is the approximation factor of the rough centres. Its
# proven value is in the thousands, and errors measured with larger values level off.
ALPHA = 1000.0


def sensitivities(
    weights: np.ndarray,
    labels: np.ndarray,
    losses: np.ndarray,
    alpha: float = ALPHA,
    stretch: float = 1.0,
) -> np.ndarray:
    """Bound each row's share of any clustering's cost (Lemma 16).

    `losses` are the distances to the rows' rough centres, and `stretch` is (m l) ** (1 / p).
    """
    sizes = np.bincount(labels, weights)[labels]
    cluster_costs = np.bincount(labels, weights * losses)
    cost = cluster_costs.sum() or 1.0  # with no cost, the terms over it are zero
    shares = (2 * losses + 8 * cluster_costs[labels] / sizes) / cost
    return stretch * weights * (alpha * shares + 4 / sizes)


def sample_independently(bounds: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw with replacement by bounds rounded up to powers of two (Theorem 20)."""
    rounded = np.exp2(np.ceil(np.log2(bounds)))
    chances = rounded / rounded.sum()
    return rng.multinomial(size, chances) / (size * chances)


def _whole_draws(shares: np.ndarray, size: int) -> np.ndarray:
    """Split `size` draws by shares, with at least one for each."""
    spare = np.cumsum(shares) / shares.sum() * (size - len(shares))
    return 1 + np.diff(np.rint(spare), prepend=0)


def sample_stratified(
    bounds: np.ndarray, labels: np.ndarray, losses: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Line the rows up by label and loss, and draw once in each of `size` strata."""
    if size >= len(bounds):
        return np.ones(len(bounds))
    multipliers = np.zeros(len(bounds))
    # A row that would be drawn more than once is simply kept.
    certain = bounds * size > bounds.sum()
    multipliers[certain] = 1
    size -= int(certain.sum())
    rest = np.flatnonzero(~certain)
    rest = rest[np.argsort(labels[rest] + losses[rest] / (2 * losses.max() or 1))]
    members = np.cumsum(np.diff(labels[rest], prepend=labels[rest[0]]) > 0)
    shares = np.bincount(members, bounds[rest])
    # Strata end where clusters do, so that no cluster is missed however small its share.
    draws = _whole_draws(shares, size) if size >= len(shares) else shares * (size / shares.sum())
    expected = bounds[rest] * (draws / shares)[members]
    drawn = draw(expected, size, rng)
    multipliers[rest] = np.bincount(drawn, minlength=len(rest)) / expected
    return multipliers
