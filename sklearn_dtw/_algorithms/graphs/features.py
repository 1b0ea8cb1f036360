"""Descriptions of series that ignore where things happen: spectra and local patterns.

Curves are arrays (n, length, channels). Every constant here changes results.
"""

import numpy as np
from scipy.fft import dct, rfft
from scipy.ndimage import uniform_filter1d

# A pattern is read from this many evenly spaced steps, and named by the signs of their
# slowest cosine terms. From 6 to 16 steps, and from 5 to 8 signs, do about equally well.
PATTERN_STEPS, _SIGNS = 8, 6
# Patterns are counted at this many spacings, of which the widest spans half the series.
_SPACINGS = 8
# A term of a standardised series below this is rounding noise, and counts as zero.
_FAINT_TERM = 1e-5

_COSINES = dct(np.eye(PATTERN_STEPS), axis=0, norm="ortho")[1 : _SIGNS + 1]


def spectra(curves: np.ndarray) -> np.ndarray:
    """Return the root of each frequency's amplitude, so that weak frequencies count too."""
    amplitudes = np.abs(rfft(curves, axis=1, norm="forward")[:, 1:])
    return np.sqrt(amplitudes).reshape(len(curves), -1)


def _pattern_shares(lines: np.ndarray, spacing: int, is_broad: bool) -> np.ndarray:
    """Return each pattern's share of each line (n, length), where strong ones count more."""
    padded = np.pad(lines, ((0, 0), (PATTERN_STEPS * spacing // 2,) * 2), mode="edge")
    if is_broad:
        padded = uniform_filter1d(padded, spacing, mode="nearest")
    n, width, n_parts = len(lines), lines.shape[1] + spacing, 1 + is_broad
    shifted = [padded[:, step * spacing :][:, :width] for step in range(PATTERN_STEPS)]
    terms = np.tensordot(_COSINES, np.stack(shifted), axes=1)
    names = sum((term > _FAINT_TERM).view(np.uint8) << bit for bit, term in enumerate(terms))
    strengths = np.sqrt(np.sqrt(np.einsum("tij,tij->ij", terms, terms)))
    parts = np.arange(n)[:, None] * n_parts + np.arange(width) * n_parts // width
    bins = names + (parts << _SIGNS)
    counts = np.bincount(bins.ravel(), strengths.ravel(), n * n_parts << _SIGNS).reshape(n, -1)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), _FAINT_TERM)


def patterns(curves: np.ndarray, is_broad: bool) -> np.ndarray:
    """Return the root of each local pattern's share of each standardised curve.

    Broad patterns are read from means over the spacing, not from single steps, and are
    counted in each half of the curve.
    """
    n, length, _ = curves.shape
    lines = curves.transpose(0, 2, 1).reshape(-1, length)
    widest = max(length / (2 * PATTERN_STEPS), 1)
    spacings = np.unique(np.rint(np.geomspace(1, widest, _SPACINGS)).astype(int))
    shares = np.hstack([_pattern_shares(lines, spacing, is_broad) for spacing in spacings])
    return np.sqrt(shares).reshape(n, -1)
