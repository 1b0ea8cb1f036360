"""Giving series other lengths, evenly along their time axes."""

import numpy as np

from .._kernels.resampling import resample
from .collection import Collection

_SKETCH_FACTOR, _FEWEST_SKETCH_STEPS = 6, 6


def resampled(series: Collection, lengths: np.ndarray | int, repeats: bool = False) -> Collection:
    """Return the series at new lengths, in a buffer of their own.

    A series is shortened by averaging. It is lengthened along straight lines or, with
    `repeats`, by repeating steps, which leaves it at a DTW distance of zero from itself.
    """
    lengths = np.full(len(series), lengths, dtype=np.int64)
    if (lengths == series.lengths).all():
        return series.compact()
    values = np.empty((lengths.sum(), series.n_channels))
    resample(series.packed, lengths, repeats, values)
    return Collection.end_to_end(values, lengths)


def sketch_length(length: int) -> int:
    """Return the steps in a sketch: a short copy of a series, from which costs are guessed."""
    return int(max(length // _SKETCH_FACTOR, min(length, _FEWEST_SKETCH_STEPS)))
