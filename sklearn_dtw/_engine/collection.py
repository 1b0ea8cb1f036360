"""The one type in which series travel below the boundary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .._kernels.block import Packed


def flat(values: np.ndarray) -> np.ndarray:
    """Return a flat, read-only view: any other kind would compile a kernel again."""
    view = values.ravel()
    view.setflags(write=False)
    return view


def frozen(values: np.ndarray) -> np.ndarray:
    return flat(values).reshape(values.shape)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return lengths.cumsum() - lengths


@dataclass(frozen=True, slots=True)
class Collection:
    """Series of any lengths in one float64 buffer, which subsets share."""

    values: np.ndarray  # (steps, channels); NaN inside a series is a gap
    starts: np.ndarray
    lengths: np.ndarray
    # Once gaps are filled in `values`: the same buffer as it was, with its NaN.
    observed: np.ndarray | None = None

    @classmethod
    def of(cls, series: Sequence[np.ndarray]) -> Collection:
        """Pack arrays of shape (length, channels)."""
        lengths = np.array([len(one) for one in series], dtype=np.int64)
        return cls.end_to_end(np.ascontiguousarray(np.concatenate(series)), lengths)

    @classmethod
    def of_array(cls, array: np.ndarray) -> Collection:
        """Pack an array (..., length, channels) that has no padding."""
        length, n_channels = array.shape[-2:]
        values = np.ascontiguousarray(array).reshape(-1, n_channels)
        return cls.end_to_end(values, np.full(len(values) // length, length))

    @classmethod
    def end_to_end(cls, values: np.ndarray, lengths: np.ndarray) -> Collection:
        return cls(values, starts_of(lengths), lengths)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int | np.integer) -> np.ndarray:
        start = self.starts[row]
        return self.values[start : start + self.lengths[row]]

    def __iter__(self) -> Iterator[np.ndarray]:
        spans = zip(self.starts.tolist(), self.lengths.tolist(), strict=True)
        return (self.values[start : start + length] for start, length in spans)

    @property
    def n_channels(self) -> int:
        return self.values.shape[1]

    @property
    def packed(self) -> Packed:
        return flat(self.values), self.starts, self.lengths

    def take(self, rows: np.ndarray | slice) -> Collection:
        """Select series without copying their values."""
        return Collection(self.values, self.starts[rows], self.lengths[rows], self.observed)

    def unfilled(self) -> Collection:
        """Return the series with their gaps open."""
        if self.observed is None:
            return self
        return Collection(self.observed, self.starts, self.lengths)

    def with_gaps(self) -> np.ndarray:
        """Return the rows that have a gap."""
        gaps = np.flatnonzero(np.isnan(self.values)) // self.n_channels
        if len(gaps) == 0:
            return gaps
        ends = self.starts + self.lengths
        return np.flatnonzero(np.searchsorted(gaps, ends) > np.searchsorted(gaps, self.starts))

    def steps(self) -> np.ndarray:
        """Return the buffer position of every step of every series, in order."""
        shifts = np.repeat(self.starts - starts_of(self.lengths), self.lengths)
        return shifts + np.arange(len(shifts))

    def compact(self) -> Collection:
        """Copy the series into a buffer that holds nothing else."""
        if len(self) and ((length := self.lengths[0]) == self.lengths).all():
            values = np.ascontiguousarray(self.values)
            shape = len(values) - length + 1, length * self.n_channels
            spans = np.ndarray(
                shape,
                values.dtype,
                values,
                strides=(values.itemsize * self.n_channels, values.itemsize),
            )
            values = spans[self.starts].reshape(-1, self.n_channels)
        else:
            values = self.values.take(self.steps(), axis=0)
        return Collection.end_to_end(values, self.lengths.copy())

    def padded(self, width: int | None = None) -> np.ndarray:
        """Return an array (n, width, channels) with trailing NaN."""
        inside = np.arange(width or self.lengths.max()) < self.lengths[:, None]
        array = np.full((*inside.shape, self.n_channels), np.nan)
        array[inside] = self.values.take(self.steps(), axis=0)
        return array

    def by_length(self) -> np.ndarray | slice:
        """Return an order that puts series of like lengths in the same vector."""
        if (self.lengths[1:] >= self.lengths[:-1]).all():
            return slice(None)
        return np.argsort(self.lengths, kind="stable")
