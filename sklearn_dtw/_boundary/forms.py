"""The forms in which users hold series: packing each, and giving results back in it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from .._engine.collection import Collection
from .arrays import as_floats, is_a, is_dask, is_groupby
from .headings import Headings, as_text, axis_of, check_order
from .tables import check_no_keys, check_one_series, check_wide, labels_of
from .tagged_array import TaggedArray, _tagged

TRANSPOSE = (
    "Axes go (series, time, channel); for data in aeon's order, pass {0}.transpose(0, 2, 1), or "
    "x.T for each series."
)
_DROP_FROM_ROWS = (
    "A long table goes through series_from_frame. If each row is a series, drop them; if they "
    "are steps, pass numpy.asarray({name})."
)
_DROP_FROM_SERIES = (
    "Sort each table by time and drop them, as with .drop(columns={keys}), or use "
    "series_from_frame. If they are channels, pass arrays."
)


class Layout(NamedTuple):
    """Series as they came, with any padding, and the form that they came in."""

    rows: Collection
    is_array: bool
    has_channel_axis: bool
    headings: Headings = ()  # of the table, or of each series' channels
    # Or "missing" or "unclear", by the headings; or "no gaps" if one of our steps padded it.
    trailing_nan: str = "padding"
    ids: Any = None  # a pandas index, or a list of keys
    times: np.ndarray | None = None  # of the steps, as floats or datetime64

    @property
    def is_ragged(self) -> bool:
        return not self.is_array and bool(np.ptp(self.rows.lengths))

    def restore(self, values: np.ndarray) -> np.ndarray | list[np.ndarray]:
        """Return a buffer laid out like the input's in the input's dimensions."""
        values = values if self.has_channel_axis else values[:, 0]
        if self.is_ragged:
            return list(Collection.end_to_end(values, self.rows.lengths))
        return self.tag(values.reshape(len(self.rows), -1, *values.shape[1:]))

    def tag(self, array: np.ndarray) -> np.ndarray:
        """Tag a result, if the next step would otherwise read it unlike this input."""
        if self.is_array and (self.trailing_nan == "padding" or not np.isnan(array[:, -1]).any()):
            return array
        return _tagged(array, not self.is_array, self.trailing_nan)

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
        array = series.padded(self.width)[:, :, channels]
        ends_in_gap = (series.lengths == self.width).all() and np.isnan(array[:, -1]).any()
        return _tagged(array, False, "missing") if ends_in_gap else array


def keyed_series(data: Any) -> tuple[Any, Iterable[Any]] | None:
    """Return the ids, or None, and the series of a sequence. An array of numbers gives None."""
    if isinstance(data, np.ndarray):
        return (None, data) if data.ndim == 1 and data.dtype == object else None
    if isinstance(data, Sequence):
        return None if isinstance(data, str | bytes) else (None, data)
    if is_a(data, "xarray", "Dataset"):
        raise TypeError(
            "A Dataset is no collection of series. Select one variable, or make the variables "
            "channels with .to_dataarray('channel').transpose(..., 'time', 'channel')."
        )
    if (isinstance(data, Mapping) and not sparse.issparse(data)) or is_groupby(data):
        series = data if isinstance(data, Mapping) else dict(iter(data))
        return list(series), series.values()
    if is_a(data, "pandas", "DataFrame"):
        return None
    is_column = nw.dependencies.is_into_series(data) or is_a(data, "pyarrow", "Array")
    is_column |= getattr(data, "ndim", None) == 1 and not is_dask(data)
    if is_column and (column := np.asarray(data)).dtype == object:
        return next(iter(labels_of(data)), None), column
    return None


def _wrong_shape(name: str, found: str) -> ValueError:
    return ValueError(
        f"{name} must be an array (n_series, length), an array (n_series, length, "
        f"n_channels) or a list of series, but {found}. Reshape your data: "
        "a single series x goes in as [x], and a long table through series_from_frame."
    )


def _pack_array(data: Any, name: str) -> Layout:
    labels = labels_of(data, name)
    axis = check_wide(data, labels, name) if len(labels) in (2, 3) else None
    array = as_floats(data, name)
    if array.ndim not in (2, 3):
        raise _wrong_shape(name, f"it has shape {array.shape}")
    if array.size == 0:
        what = "sample" if len(array) == 0 else "feature"
        raise ValueError(
            f"{name} is empty: it has 0 {what}(s) (shape={array.shape}) while a minimum "
            "of 1 is required."
        )
    n, width = array.shape[:2]
    values = np.ascontiguousarray(array).reshape(n * width, -1)
    rows, is_cube = Collection(values, np.arange(n) * width, np.full(n, width)), array.ndim == 3
    if isinstance(data, TaggedArray):
        return Layout(rows, not data.was_sequence, is_cube, trailing_nan=data.trailing_nan)
    if axis is None:
        return Layout(rows, True, is_cube)
    if not axis.steps and not is_cube:
        check_no_keys(labels[1], Collection.of([array]), name, _DROP_FROM_ROWS)
    headings = () if is_cube else as_text(labels[1])
    return Layout(rows, True, is_cube, headings, axis.trailing_nan, labels[0], axis.times)


def _shared_times(indexes: list[Any], n_series: int, name: str) -> np.ndarray | None:
    """Return the dates or numbers of an index that every series has."""
    if len(indexes) < n_series or not all(map(indexes[0].equals, indexes)):
        return None
    index = indexes[0]
    if index.dtype.kind in "iufM":
        return (
            index.tz_localize(None).to_numpy()
            if index.dtype.kind == "M"
            else as_floats(index, name)
        )
    # Labels that are text are the headings of a table's rows, and may hold strays too.
    axis = axis_of(labels := as_text(index))
    if axis.steps and (others := sorted(set(labels) - set(axis.steps))):
        raise ValueError(
            f"The series of {name} have the entries {others[:6]} beside the steps "
            f"{axis.steps[0]!r} to {axis.steps[-1]!r}. Drop them from the table, or pass arrays."
        )
    return axis.times


def _check_shapes(shapes: list[tuple[int, ...]], name: str, first_row: int) -> int:
    """Return the number of channels of series that have these shapes."""
    if not shapes:
        raise ValueError(f"{name} is empty: it has 0 samples, and at least 1 is required.")
    n_channels = math.prod(shapes[0][1:])
    for shape in dict.fromkeys(shapes):
        count = math.prod(shape[1:])
        if len(shape) in (1, 2) and all(shape) and count == n_channels:
            continue
        row = first_row + shapes.index(shape)
        if len(shape) not in (1, 2):
            raise _wrong_shape(name, f"row {row} has shape {shape}")
        if not all(shape):
            raise ValueError(f"Row {row} of {name} is an empty series.")
        raise ValueError(
            f"Row {row} of {name} has {count} channel(s), but the first has {n_channels}. "
            f"{TRANSPOSE.format(name)}"
        )
    return n_channels


def _pack_sequence(ids: Any, items: Iterable[Any], name: str, first_row: int) -> Layout:
    series, indexes = list(items), []
    headings: Headings = ()
    for row, item in enumerate(series):
        if type(item) is not np.ndarray or item.dtype.kind != "f":
            place = f"Row {first_row + row} of {name}"
            place += f" ({ids[row]!r})" if type(ids) is list else ""
            series[row] = as_floats(item, place)
            if labels := labels_of(item):
                check_one_series(labels, place)
                own = as_text(labels[1]) if len(labels) == 2 else ()
                headings = headings or own
                check_order(place, own, "an earlier row", headings)
                indexes += [] if labels[0] is None else [labels[0]]
    shapes = [one.shape for one in series]
    n_channels, dimensions = _check_shapes(shapes, name, first_row), set(map(len, shapes))
    series = series if len(dimensions) == 1 else [one.ravel() for one in series]
    values = np.ascontiguousarray(np.concatenate(series, dtype=np.float64)).reshape(-1, n_channels)
    rows = Collection.end_to_end(values, np.array([shape[0] for shape in shapes]))
    check_no_keys(headings, rows, name, _DROP_FROM_SERIES)
    times = _shared_times(indexes, len(series), name)
    return Layout(rows, False, 2 in dimensions, headings, ids=ids, times=times)


def pack(data: Any, name: str = "X", first_row: int = 0) -> Layout:
    """Pack series of any form. A C-ordered float64 array is not copied."""
    keyed = keyed_series(data)
    return _pack_array(data, name) if keyed is None else _pack_sequence(*keyed, name, first_row)
