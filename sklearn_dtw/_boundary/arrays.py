"""Turning whatever holds numbers into a float64 array, with NaN for missing ones."""

import datetime
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from .headings import column_labels

_REAL_KINDS = "biuf"
_NOT_NUMBERS = (str, bytes, datetime.date, np.datetime64, np.timedelta64, complex)


def is_dask(data: Any) -> bool:
    # xarray has this method in memory too. Without Dask, nothing can be lazy.
    dask = sys.modules.get("dask") if hasattr(data, "__dask_graph__") else None
    return dask is not None and dask.is_dask_collection(data)


def _not_numeric(name: str, found: Any) -> ValueError:
    return ValueError(
        f"{name} must hold real numbers, but it holds {found}. Convert or drop what "
        "is not numeric; a long table goes through series_from_frame."
    )


def is_missing(item: Any) -> bool:
    # pandas is optional, so its NA is known by name.
    return item is None or item is np.ma.masked or type(item).__name__ == "NAType"


def _from_objects(array: np.ndarray, name: str) -> np.ndarray:
    numbers = np.empty(array.shape)
    for position, item in np.ndenumerate(array):
        # float() would read the text "1.5", and NumPy's dates, as numbers.
        if isinstance(item, _NOT_NUMBERS):
            raise _not_numeric(name, f"text, dates or complex values such as {item!r}")
        if isinstance(item, np.ndarray | list | tuple) and np.ndim(item):
            raise _not_numeric(name, "a sequence where one number belongs")
        try:
            numbers[position] = np.nan if is_missing(item) else float(item)
        except TypeError as error:
            raise TypeError(f"{name} must hold real numbers: {error}.") from None
    return numbers


def _from_pandas(table: Any, name: str) -> np.ndarray:
    if table.ndim == 1:
        if table.dtype.kind in _REAL_KINDS:
            return table.to_numpy(np.float64, na_value=np.nan)
        return _from_objects(table.astype(object).to_numpy(na_value=np.nan), name)
    if all(dtype.kind in _REAL_KINDS for dtype in table.dtypes):
        return table.astype(np.float64).to_numpy()
    return _from_columns(table.items(), name)


def _from_columns(columns: Iterable[tuple[Any, Any]], name: str) -> np.ndarray:
    """Convert column by column: a whole table's conversion would turn dates into numbers."""
    converted = []
    for label, column in columns:
        if str(getattr(column, "dtype", "")) == "category":
            raise _not_numeric(f"Column {label!r} of {name}", "categories")
        converted.append(as_floats(column, f"Column {label!r} of {name}"))
    return np.column_stack(converted)


def as_floats(data: Any, name: str) -> np.ndarray:
    """Return the data as float64, without a copy where none is needed."""
    if type(data) is np.ndarray and data.dtype.kind in _REAL_KINDS:
        return data.astype(np.float64, copy=False)
    if sparse.issparse(data):
        raise TypeError(f"{name} is sparse, but dense data is required: use .toarray().")
    if is_dask(data):
        raise TypeError(
            f"{name} is a Dask collection, which only DTWKMeans, DTWKLMedian and "
            "DTWCoresetSampler take, as an array. Call .compute() if it fits in memory."
        )
    if hasattr(data, "iloc"):
        return _from_pandas(data, name)
    if isinstance(data, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(data), np.nan, as_floats(data.data, name))
    if len(labels := column_labels(data)):
        return _from_columns(((label, data[label]) for label in labels), name)
    if isinstance(data, list | tuple) and data and np.ma.isMaskedArray(data[0]) and data[0].ndim:
        return as_floats(np.ma.stack(data), name)
    is_keyed = isinstance(data, Mapping) or hasattr(data, "ngroups")  # as a groupby is
    has_rows = hasattr(data, "__getitem__") or hasattr(data, "__array__")
    if is_keyed or (isinstance(data, Iterable) and not has_rows):
        raise TypeError(
            f"{name} must be an array or a list, but it is a {type(data).__name__}. Make a "
            "list of its series or values; a long table goes through series_from_frame."
        )
    array = np.asarray(data)
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")
    if array.dtype.kind == "O":
        return _from_objects(array, name)
    if array.dtype.names:
        raise _not_numeric(name, "records, which need numpy's structured_to_unstructured")
    if array.dtype.kind not in _REAL_KINDS:
        raise _not_numeric(name, f"text or dates (dtype {array.dtype})")
    return array.astype(np.float64, copy=False)
