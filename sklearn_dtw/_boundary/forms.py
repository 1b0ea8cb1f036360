"""The forms in which users hold series: packing each, and giving results back in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._engine.collection import Collection, starts_of
from .arrays import as_floats, is_dask
from .headings import Headings, check_no_key_column, check_order, headings_of


@dataclass(frozen=True)
class Layout:
    """Series as they came, with any padding, and the form that they came in."""

    rows: Collection
    is_array: bool
    has_channel_axis: bool
    headings: Headings = ()  # of the table, or of each series' channels

    @property
    def is_ragged(self) -> bool:
        return not self.is_array and bool(np.ptp(self.rows.lengths))

    def restore(self, values: np.ndarray) -> np.ndarray | list[np.ndarray]:
        """Return a buffer laid out like the input's in the input's dimensions."""
        values = values if self.has_channel_axis else values[:, 0]
        if self.is_ragged:
            return np.split(values, self.rows.starts[1:])
        return values.reshape(len(self.rows), -1, *values.shape[1:])

    @property
    def form(self) -> "Form":
        return Form(self.is_ragged, self.has_channel_axis, int(self.rows.lengths.max()))


class Form(NamedTuple):
    """How to give back series other than the input's own."""

    is_ragged: bool
    has_channel_axis: bool
    width: int

    def arrange(self, series: Collection) -> np.ndarray | list[np.ndarray]:
        channels = slice(None) if self.has_channel_axis else 0
        if self.is_ragged:
            return [one[:, channels].copy() for one in series]
        return series.padded(self.width)[:, :, channels]


def is_sequence(data: Any) -> bool:
    """Tell a sequence of series from an array of numbers."""
    if isinstance(data, Sequence):
        return not isinstance(data, str | bytes)
    # A column of arrays or lists, in NumPy, pandas, polars or Arrow.
    is_flat = len(getattr(data, "shape", [0])) == 1 and not is_dask(data)
    can_be_cut = hasattr(data, "__array__") and hasattr(data, "__getitem__")
    return is_flat and can_be_cut and np.asarray(data[:1]).dtype == object


def _wrong_shape(name: str, found: str) -> ValueError:
    return ValueError(
        f"{name} must be an array (n_series, length), an array (n_series, length, "
        f"n_channels) or a list of series, but {found}. Reshape your data: "
        "a single series x goes in as [x]."
    )


def _pack_array(data: Any, name: str) -> Layout:
    array, headings = as_floats(data, name), headings_of(data)
    if array.ndim not in (2, 3):
        raise _wrong_shape(name, f"it has shape {array.shape}")
    if array.size == 0:
        what = "sample" if len(array) == 0 else "feature"
        raise ValueError(
            f"{name} is empty: it has 0 {what}(s) (shape={array.shape}) while a minimum "
            "of 1 is required."
        )
    if headings:
        check_no_key_column(headings, array, name)
    n, width = array.shape[:2]
    values = np.ascontiguousarray(array).reshape(n * width, -1)
    rows = Collection(values, np.arange(n) * width, np.full(n, width))
    return Layout(rows, is_array=True, has_channel_axis=array.ndim == 3, headings=headings)


def _pack_sequence(items: Any, name: str, first_row: int) -> Layout:
    series, has_channel_axis = [], False
    headings: Headings = ()
    for row, item in enumerate(items, first_row):
        one = item
        if type(one) is not np.ndarray or one.dtype.kind != "f":
            one, own = as_floats(item, f"Row {row} of {name}"), headings_of(item)
            headings = headings or own
            check_order(f"Row {row} of {name}", own, "an earlier row", headings)
        if one.ndim not in (1, 2):
            raise _wrong_shape(name, f"row {row} has shape {one.shape}")
        if one.size == 0:
            raise ValueError(f"Row {row} of {name} is an empty series.")
        has_channel_axis |= one.ndim == 2
        series.append(one if one.ndim == 2 else one[:, None])
        if series[-1].shape[1] != series[0].shape[1]:
            raise ValueError(
                f"Row {row} of {name} has {series[-1].shape[1]} channel(s), but the first "
                f"has {series[0].shape[1]}. Each series must be (length, n_channels)."
            )
    if not series:
        raise ValueError(f"{name} is empty: it has 0 samples, and at least 1 is required.")
    lengths = np.array([len(one) for one in series])
    values = np.empty((lengths.sum(), series[0].shape[1]))
    np.concatenate(series, out=values)
    rows = Collection(values, starts_of(lengths), lengths)
    return Layout(rows, is_array=False, has_channel_axis=has_channel_axis, headings=headings)


def pack(data: Any, name: str = "X", first_row: int = 0) -> Layout:
    """Pack series of any form. A C-ordered float64 array is not copied."""
    if not is_sequence(data):
        return _pack_array(data, name)
    return _pack_sequence(data if isinstance(data, Sequence) else np.asarray(data), name, first_row)
