"""Turning whatever holds numbers into a float64 array, with NaN for missing ones."""

import datetime
import sys
from collections.abc import Iterable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

_REAL_KINDS = "biuf"
_NOT_NUMBERS = (str, bytes, datetime.date, np.datetime64, np.timedelta64, complex)
_NESTED = (np.ndarray, list, tuple)


def is_a(data: Any, module: str, *classes: str) -> bool:
    """Test for a class of an optional library, without importing that."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(data, getattr(loaded, one)) for one in classes)


def is_dask(data: Any) -> bool:
    dask = None if type(data) in _NESTED else sys.modules.get("dask")
    return dask is not None and dask.is_dask_collection(data)


def is_groupby(data: Any) -> bool:
    return is_a(data, "pandas.api.typing", "SeriesGroupBy", "DataFrameGroupBy")


def is_missing(item: Any) -> bool:
    return item is None or item is np.ma.masked or is_a(item, "pandas.api.typing", "NAType")


def is_plain_frame(data: Any) -> bool:
    """Tell a pandas table that `as_frame` would accept, in a fraction of its time."""
    return is_a(data, "pandas", "DataFrame") and data.columns.is_unique


def as_frame(data: Any, name: str) -> nw.DataFrame | None:
    """Return a pandas, polars or Arrow table behind one interface, and None for other data."""
    if not nw.dependencies.is_into_dataframe(data):
        return None
    try:
        return nw.from_native(data, eager_only=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"{name} repeats a heading; rename or drop a column. {error}") from None


def _not_numeric(name: str, found: str) -> ValueError:
    return ValueError(
        f"{name} must hold real numbers, but it holds {found}. Drop or convert what is not "
        "numeric (see skiprows, decimal, thousands and na_values in pandas.read_csv); a long "
        "table goes through series_from_frame."
    )


def _from_objects(array: np.ndarray, name: str) -> np.ndarray:
    if array.ndim == 1 and any(isinstance(item, _NESTED) for item in array):
        return as_floats(list(array), name)  # as Parquet gives nested lists back
    numbers = np.empty(array.shape)
    for position, item in np.ndenumerate(array):
        # float() would read the text "1.5", and NumPy's dates, as numbers.
        if isinstance(item, _NOT_NUMBERS):
            raise _not_numeric(name, f"text, dates or complex values such as {item!r}")
        if isinstance(item, _NESTED) and np.ndim(item):
            raise _not_numeric(name, "a sequence where one number belongs")
        try:
            numbers[position] = np.nan if is_missing(item) else float(item)
        except TypeError as error:
            raise TypeError(f"{name} must hold real numbers: {error}.") from None
    return numbers


def _from_frame(frame: nw.DataFrame, name: str) -> np.ndarray:
    # Column by column, since a whole table's conversion would turn dates into numbers.
    table = np.empty(frame.shape, order="F")
    for target, column in zip(table.T, frame.iter_columns(), strict=True):
        place = f"Column {column.name!r} of {name}"
        if column.dtype in (nw.Categorical, nw.Enum):
            raise _not_numeric(place, "categories")
        numbers = as_floats(column.to_native(), place)
        if numbers.ndim > 1:
            raise ValueError(f"{place} holds a series in each row: pass {name}[{column.name!r}].")
        target[:] = numbers
    return table


def as_floats(data: Any, name: str) -> np.ndarray:
    """Return the data as float64, without a copy where none is needed."""
    if type(data) is np.ndarray and data.dtype.kind in _REAL_KINDS:
        return data.astype(np.float64, copy=False)
    if isinstance(data, list | tuple):
        if data and np.ma.isMaskedArray(data[0]) and data[0].ndim:
            data = [as_floats(step, name) for step in data]
    elif isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, as_floats(data.data, name))
    elif sparse.issparse(data):
        raise TypeError(f"{name} is sparse, but dense data is required: use .toarray().")
    elif is_dask(data):
        raise TypeError(
            f"{name} is a Dask collection, which only DTWCoresetSampler and the clusterers "
            "other than the tree take, as an array. Call .compute() if it fits in memory."
        )
    elif is_a(data, "polars", "LazyFrame"):
        raise TypeError(f"{name} is a lazy table: pass {name}.collect().")
    elif is_a(data, "pandas", "Series"):
        is_real = data.dtype.kind in _REAL_KINDS
        data = data.to_numpy(
            np.float64 if is_real else object, na_value=np.nan if is_real else None
        )
    elif is_plain_frame(data) and all(one.kind in _REAL_KINDS for one in set(data.dtypes.tolist())):
        return data.astype(np.float64).to_numpy()  # in one piece, which is far faster
    elif (frame := as_frame(data, name)) is not None:
        return _from_frame(frame, name)
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError(
            f"{name} has parts of unequal sizes, where one series belongs. Pass a groupby or a "
            "dict as it is, without list() or .items(); of a table with a series in each row of "
            "one column, pass that column; and give all channels of a series one length."
        ) from None
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")
    if array.dtype.kind == "O":
        if array.ndim == 0 and isinstance(data, Iterable):
            raise TypeError(
                f"{name} must be an array or a list, but it is a {type(data).__name__}. Make a "
                "list of its series or values; a long table goes through series_from_frame."
            )
        return _from_objects(array, name)
    if array.dtype.names:
        raise _not_numeric(name, "records, which need numpy's structured_to_unstructured")
    if array.dtype.kind not in _REAL_KINDS:
        raise _not_numeric(name, f"text or dates (dtype {array.dtype})")
    return array.astype(np.float64, copy=False)
