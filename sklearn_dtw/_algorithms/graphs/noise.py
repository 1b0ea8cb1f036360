"""Filtering out white noise, which DTW would align as if it were shape."""

import numpy as np
from scipy.fft import dct, idct

# Noise up to this share of a series' variance does no harm, and is left alone.
_HARMLESS = 0.03
# Shorter curves have too few frequencies to tell noise from fine shape.
_FEWEST_STEPS = 32
# The median size of a second difference of normal noise with a variance of 1.
_MEDIAN_BEND = 0.6745 * np.sqrt(6)


def wiener_gains(curves: np.ndarray) -> np.ndarray | None:
    """Return the share of each frequency and channel that is signal, or None if all is.

    The curves (n, length, channels) are standardised. Tones raise one of the two estimates
    of the noise and spikes the other, so the lower one is taken.
    """
    if curves.shape[1] < _FEWEST_STEPS:
        return None
    power = np.square(dct(curves, axis=1, norm="ortho")).mean(axis=0)
    bends = np.median(np.abs(np.diff(curves, 2, axis=1)), axis=(0, 1))
    floor = np.median(power[len(power) // 2 :], axis=0)
    noise = np.minimum(floor, (bends / _MEDIAN_BEND) ** 2) - _HARMLESS
    if (noise <= 0).all():
        return None
    gains = 1 - np.maximum(noise, 0) / np.maximum(power, np.maximum(noise, _HARMLESS))
    gains[0] = 1  # the level
    return gains


def filtered(curves: np.ndarray, gains: np.ndarray | None) -> np.ndarray:
    if gains is None:
        return curves
    first = curves[:, :1]  # taking it out keeps a flat curve exactly flat
    return first + idct(dct(curves - first, axis=1) * gains, axis=1)
