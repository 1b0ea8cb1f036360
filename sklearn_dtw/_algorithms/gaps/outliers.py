"""Keeping one series' spike out of the gaps of others."""

import numpy as np

# A guide is wild if it reaches this many times as far as most of the others.
_WILD = 4


def is_wild(guides: np.ndarray, level: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mark the guides (..., guide, step, channel) that stray far further than most.

    `level` broadcasts against them, and `weights` (..., guide) add up to 1.
    """
    reach = np.abs(guides - level).max(axis=(-2, -1))
    is_dwarfed = _WILD * reach[..., None, :] < reach[..., :, None]
    return np.einsum("...ij,...j->...i", is_dwarfed, weights) > 0.5
