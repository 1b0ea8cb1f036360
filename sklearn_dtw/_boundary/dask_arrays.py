"""Dask arrays of series and of their weights, in matching chunks of whole rows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import is_dask
from .parameters import read_weights


def count_channels(X: Any) -> int:
    """Check what can be checked of a Dask array without computing it."""
    if not hasattr(X, "rechunk") or X.ndim not in (2, 3) or X.size == 0:
        raise ValueError(
            "Dask input must be a non-empty array (n_series, length) or (n_series, length, "
            "n_channels). Convert a Dask DataFrame with .to_dask_array(lengths=True)."
        )
    if math.isnan(X.size):
        raise ValueError("X has chunks of unknown size: call X.compute_chunk_sizes() first.")
    return X.shape[2] if X.ndim == 3 else 1


def _whole_rows(X: Any) -> Any:
    """Return the array in chunks that hold whole series, and at least one each."""
    count_channels(X)
    if max(X.numblocks[1:]) > 1:
        return X.rechunk(("auto", *X.shape[1:]))
    return X.rechunk((tuple(size for size in X.chunks[0] if size), *X.shape[1:]))


def like_rows(weights: Any, X: Any) -> Any:
    """Return weights of any kind as a Dask array, chunked like the rows of `X`."""
    import dask.array

    if weights is None:
        return dask.array.ones(len(X), chunks=X.chunks[:1])
    if not is_dask(weights):
        return dask.array.from_array(read_weights(weights, len(X)), chunks=X.chunks[:1])
    if not hasattr(weights, "rechunk"):
        raise TypeError("Convert a Dask Series of weights with .to_dask_array(lengths=True).")
    if weights.shape != (len(X),):
        raise ValueError(f"sample_weight must have shape ({len(X)},); got {weights.shape}.")
    return weights.rechunk(X.chunks[:1])


@dataclass(frozen=True)
class Blocks:
    series: Any
    weights: Any

    @classmethod
    def of(cls, X: Any, sample_weight: Any) -> Blocks:
        X = _whole_rows(X)
        return cls(X, like_rows(sample_weight, X))

    def times(self, multipliers: Any) -> Blocks:
        return Blocks(self.series, self.weights * like_rows(multipliers, self.series))

    def __iter__(self) -> Iterator[tuple[Any, Any, int]]:
        """Yield each chunk's delayed series, delayed weights and first row."""
        firsts = np.cumsum([0, *self.series.chunks[0][:-1]]).tolist()
        return zip(self.series.to_delayed().flat, self.weights.to_delayed(), firsts, strict=True)
