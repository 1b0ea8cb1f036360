"""Dask arrays of series and of their weights, in matching chunks of whole rows."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np

from .arrays import is_a, is_dask
from .parameters import read_weights
from .tables import check_wide, labels_of
from .tagged_array import _tagged


def _bare(X: Any) -> Any:
    """Return the Dask array inside an xarray DataArray, and any other input as it is."""
    return X.data if is_a(X, "xarray", "DataArray") else X


def count_channels(X: Any) -> int:
    """Check what can be checked of a Dask array without computing it."""
    if not hasattr(_bare(X), "rechunk") or X.ndim not in (2, 3) or X.size == 0:
        raise ValueError(
            "Dask input must be a non-empty array (n_series, length) or (n_series, length, "
            "n_channels). Convert a Dask DataFrame with .to_dask_array(lengths=True)."
        )
    if math.isnan(X.size):
        raise ValueError("X has chunks of unknown size: call X.compute_chunk_sizes() first.")
    return X.shape[2] if X.ndim == 3 else 1


def _whole_rows(X: Any) -> Any:
    """Return the array in chunks that hold whole series, and at least one each."""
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
    if not hasattr(weights := _bare(weights), "rechunk"):
        raise TypeError("Convert a Dask Series of weights with .to_dask_array(lengths=True).")
    if weights.shape != (len(X),):
        raise ValueError(f"sample_weight must have shape ({len(X)},); got {weights.shape}.")
    return weights.rechunk(X.chunks[:1])


def boxed(function: Callable[..., Any], *arguments: Any) -> np.ndarray:
    """Return a function's result as an array of one object, which can be a Dask chunk."""
    return np.fromiter([function(*arguments)], dtype=object)


def _call(
    function: Callable[..., Any], trailing_nan: str | None, chunk: Any, weights: Any, first_row: Any
) -> Any:
    if trailing_nan is not None:
        chunk = _tagged(np.asarray(chunk), False, trailing_nan)
    return function(chunk, weights, int(first_row[0]))


@dataclass(frozen=True)
class Chunks:
    series: Any
    weights: Any
    trailing_nan: str | None  # what the coordinates of a DataArray say of it

    @classmethod
    def of(cls, X: Any, sample_weight: Any) -> Chunks:
        count_channels(X)
        trailing_nan = check_wide(X, labels, "X").trailing_nan if (labels := labels_of(X)) else None
        X = _whole_rows(_bare(X))
        return cls(X, like_rows(sample_weight, X), trailing_nan)

    def times(self, multipliers: Any) -> Chunks:
        return replace(self, weights=self.weights * like_rows(multipliers, self.series))

    def _blockwise(self, function: Callable[..., Any], shape: tuple, **options: Any) -> Any:
        """Map over the chunks in one graph layer, since a layer each takes quadratic time."""
        import dask.array

        firsts = np.cumsum([0, *self.series.chunks[0][:-1]])
        new_axes = dict(zip("xy", shape, strict=False))
        return dask.array.blockwise(
            function, "i" + "".join(new_axes),
            self.series, "ijk"[: self.series.ndim],
            self.weights, "i",
            dask.array.from_array(firsts, chunks=1), "i",
            new_axes=new_axes, concatenate=True, align_arrays=False, name=f"sklearn-dtw-{uuid4()}",
            **options,
        )  # fmt: skip

    def map(self, function: Callable[[Any, Any, int], Any]) -> Any:
        """Return a lazy array of ``function(rows, weights, first_row)``, an object a chunk."""
        call, meta = partial(boxed, _call, function, self.trailing_nan), np.empty(0, dtype=object)
        return self._blockwise(call, (), meta=meta, adjust_chunks={"i": 1})

    def map_rows(self, function: Callable[[Any, Any, int], Any], shape: tuple, dtype: Any) -> Any:
        """Return a lazy array of the same function's results, which have `shape` for each row."""
        meta, sizes = np.empty((0, *[0] * len(shape)), dtype), self.series.chunks[0]
        call = partial(_call, function, self.trailing_nan)
        return self._blockwise(call, shape, meta=meta, adjust_chunks={"i": sizes})
