"""Trust: the weight of each method in the filling of each kind of gap.

The methods are the straight line, each guide bent to meet the gap's edges, and each guide
as it is, which suits series so noisy that an edge says little.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from ..._engine.collection import Collection
from ..._engine.gaps.pieces import Gaps
from .guides import N_GUIDES

N_METHODS = 1 + 2 * N_GUIDES

# A gap's kind is how much of its series is missing (the shares that part three classes),
# whether it is inside, at the start or at the end, and its length in powers of two.
_MISSING_SHARES = 0.35, 0.7
_KINDS = 3, 3, 10
N_KINDS = int(np.prod(_KINDS))
# What a trial says about a kind that is one class away, in each of those respects.
_CARRY_OVER = 0.2, 0.2, 0.4
# Weights are spread over methods of like error, as much as this many trials would call for.
_CAUTION = 3
# Every method is taken to have this share of all errors too, so that none has exactly no error.
_JITTER = 1e-20


class Evidence(NamedTuple):
    """For each kind of gap, the products of the methods' errors, and the number of gaps."""

    products: np.ndarray  # (kinds, methods, methods)
    counts: np.ndarray

    @classmethod
    def of(cls, errors: np.ndarray, gaps: np.ndarray, kinds: np.ndarray) -> "Evidence":
        """Sum up errors (method, value), given each value's gap and each gap's kind."""
        products = np.zeros((N_KINDS, N_METHODS, N_METHODS))
        for kind in np.unique(value_kinds := kinds[gaps]):
            alike = errors[:, value_kinds == kind]
            products[kind] = alike @ alike.T
        return cls(products, np.bincount(kinds[np.unique(gaps)], minlength=N_KINDS))

    def plus(self, other: "Evidence") -> "Evidence":
        return Evidence(self.products + other.products, self.counts + other.counts)


NO_EVIDENCE = Evidence(np.zeros((N_KINDS, N_METHODS, N_METHODS)), np.zeros(N_KINDS))


def kinds_of(gaps: Gaps, series: Collection) -> np.ndarray:
    lengths = series.lengths[gaps.rows]
    missing = np.bincount(gaps.rows, gaps.sizes)[gaps.rows] / (lengths * series.n_channels)
    position = np.select([gaps.firsts == 0, gaps.firsts + gaps.sizes == lengths], [1, 2])
    kind = np.digitize(missing, _MISSING_SHARES), position, np.log2(gaps.sizes).astype(np.int64)
    return np.ravel_multi_index(kind, _KINDS, mode="clip")


def best_blends(products: np.ndarray) -> np.ndarray:
    """Return, for each table, the weights that give the least squared error.

    None is negative, and they add up to 1.
    """
    n, size, _ = products.shape
    jitter = _JITTER * np.einsum("nii->n", products)[:, None, None] * np.eye(size)
    roots = np.linalg.cholesky(products + jitter, upper=True)
    # The error grows with the square of the weights' sum, so any sum gives the same shares.
    designs, target = np.hstack([roots, np.ones((n, 1, size))]), np.append(np.zeros(size), 1)
    weights = np.array([nnls(design, target, maxiter=100 * size)[0] for design in designs])
    return weights / weights.sum(axis=1, keepdims=True)


def learned_trust(evidence: Evidence) -> np.ndarray:
    """Return the weights (kinds, methods). Without evidence, long gaps follow the guides."""
    missing, position, size = np.unravel_index(np.arange(N_KINDS), _KINDS)
    scales = np.median(np.diagonal(evidence.products, axis1=1, axis2=2), axis=1)
    if not scales.any():
        line = 1 / (1 + 2.0**size)
        return np.column_stack([line, *[(1 - line) / N_GUIDES] * N_GUIDES, *[0 * line] * N_GUIDES])
    apart = (
        abs(missing[:, None] - missing),
        position[:, None] != position,
        abs(size[:, None] - size),
    )
    votes = np.prod([share**steps for share, steps in zip(_CARRY_OVER, apart, strict=True)], axis=0)
    votes *= evidence.counts * (scales > 0)
    relative = evidence.products / np.where(scales > 0, scales, 1)[:, None, None]
    totals = votes.sum(axis=1)[:, None, None]
    pooled = np.tensordot(votes, relative, 1) / totals
    return best_blends(pooled * (1 + np.eye(N_METHODS) * _CAUTION / (1 + totals)))
