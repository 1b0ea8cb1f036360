"""Turn a long pandas table into series and their ids."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from .._boundary.public import public
from .._boundary.time_grid import count_steps

if TYPE_CHECKING:
    import pandas as pd

# Results of pandas.api.types.infer_dtype.
_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal"}
_DATE_KINDS = {"datetime64", "datetime", "date"}
_DURATION_KINDS = {"timedelta64", "timedelta"}


@public
def series_from_frame(
    frame: pd.DataFrame,
    *,
    id: Hashable,
    time: Hashable,
    values: Hashable | Iterable[Hashable] | None = None,
) -> tuple[list[np.ndarray], np.ndarray]:
    """Turn a long table, with one row for each id and time, into series.

    Parameters
    ----------
    frame : pandas.DataFrame
        The table, with its rows in any order. Rows with no id, no time and no
        values are skipped. The table is not changed.
    id : column label
        The column or index level that says which series a row belongs to.
    time : column label
        The column or index level that orders the rows of a series: numbers,
        dates, date times, times of day, timedeltas or periods, but not text.
    values : column label or list of column labels, default=None
        The numeric columns that become the channels, in this order. By default,
        all columns other than `id` and `time`.

    Returns
    -------
    series : list of ndarray of shape (length, n_channels)
        One float64 array for each id, from its own first time to its own last.
        Empty cells, and steps of the grid that the series lacks, are NaN.
    ids : ndarray of shape (n_series,)
        The sorted ids; ``series[i]`` belongs to ``ids[i]``.

    Raises
    ------
    ValueError
        If a column is not found, a row lacks its id or time, or an id has two
        rows at one time.
    TypeError
        If times or values are held as text or another unusable type.

    Warns
    -----
    UserWarning
        If the times are irregular, so that missing steps cannot be marked, or
        if two ids differ only in case, surrounding spaces or Unicode form.

    Notes
    -----
    The table's step is the smallest spacing between successive rows of one series.
    Date times are counted in business days, days or calendar months where those
    fit. The times are regular if every spacing is a whole number of steps, to
    within a tenth of a step; at least one spacing in ten is a single step; and the
    mean spacing is at most ten steps. Otherwise each series is its rows in time
    order, with nothing inserted.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_dtw import series_from_frame
    >>> frame = pd.DataFrame(
    ...     {
    ...         "meter": ["b", "a", "a", "b", "a"],
    ...         "hour": [1, 0, 3, 0, 1],
    ...         "load": [6.0, 1.0, 4.0, 5.0, 2.0],
    ...     }
    ... )
    >>> series, ids = series_from_frame(frame, id="meter", time="hour")
    >>> ids.tolist()
    ['a', 'b']
    >>> [one.ravel().tolist() for one in series]
    [[1.0, 2.0, nan, 4.0], [5.0, 6.0]]
    """
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(
            f"frame must be a pandas DataFrame, got {type(frame).__name__}. Read a "
            "file with pandas.read_csv; convert a pandas Series with to_frame()."
        )
    id_column, time_column = _column(frame, id), _column(frame, time)
    if id == time:
        raise ValueError(f"id and time are both {id!r}; name two different columns.")
    labels = _value_labels(frame, values, keys=[id, time])
    channels = [_read_values(_column(frame, label)) for label in labels]
    id_codes, ids = _sorted_codes(*_read_ids(id_column))
    time_codes, times = _sorted_codes(*_read_times(time_column))
    n_empty_rows = _count_empty_rows({id: id_codes, time: time_codes}, channels)

    # Empty rows have the code -1 twice, which sorts them first.
    rows = np.argsort(id_codes * len(times) + time_codes, kind="stable")[n_empty_rows:]
    id_codes, time_codes = id_codes[rows], time_codes[rows]
    same_series = id_codes[1:] == id_codes[:-1]
    repeats = np.flatnonzero(same_series & (time_codes[1:] == time_codes[:-1]))
    if len(repeats):
        first = repeats[0]
        raise ValueError(
            f"Rows {rows[first]} and {rows[first + 1]} (counting from 0) both have "
            f"{id}={ids[id_codes[first]]} and {time}={times[time_codes[first]]}. "
            f"Drop repeats with frame.drop_duplicates({[id, time]}), or average "
            f"them with frame.groupby({[id, time]}).mean()."
        )

    positions = _grid_positions(times, time_codes, same_series, time)
    filled = np.full((positions[-1] + 1, len(channels)), np.nan)
    for target, channel in zip(filled.T, channels, strict=True):
        target[positions] = channel[rows]
    bounds = [0, *positions[1:][~same_series].tolist(), len(filled)]
    return [filled[start:stop] for start, stop in pairwise(bounds)], np.array(ids)


def _column(frame: pd.DataFrame, label: Hashable) -> pd.Series | pd.Index:
    """Look a label up among the columns, then among the index levels."""
    if not isinstance(label, Hashable):
        raise TypeError(
            f"Expected one column label, got a {type(label).__name__}. To make one "
            "id from several columns, use frame.groupby(columns).ngroup()."
        )
    if label in frame.columns:
        column = frame[label]
        if column.ndim > 1:
            raise ValueError(f"Several columns are named {label!r}; rename them.")
        return column
    levels = [name for name in frame.index.names if name is not None]
    if label in levels:
        return frame.index.get_level_values(label)
    raise ValueError(
        f"The table has no column {label!r}; it has {[*levels, *frame.columns]}. "
        "Check the spelling or, if these are not the file's headings, the sep and "
        "skiprows arguments of pandas.read_csv."
    )


def _value_labels(frame: pd.DataFrame, values: Any, keys: list[Hashable]) -> list:
    """List the columns that become channels."""
    from pandas.api.types import is_list_like

    if values is None:
        labels = []
        for label, column in frame.items():
            if label in keys:
                continue
            if not re.fullmatch(r"Unnamed: \d+(\.\d+)?", str(label)):
                labels.append(label)
            # An empty one comes from a separator at the end of each line.
            elif column.notna().any():
                raise ValueError(
                    f"Column {label!r} has no heading and is probably a saved row "
                    "index. Pass index_col=0 to pandas.read_csv, or name the "
                    "columns to use with values=[...]."
                )
    elif is_list_like(values) and not (isinstance(values, tuple) and values in frame):
        labels = list(values)
    else:
        labels = [values]
    if not labels:
        raise ValueError(f"There is no value column: one is needed besides {keys}.")
    return labels


def _read_values(column: pd.Series | pd.Index) -> np.ndarray:
    """Convert a value column to float64, with NaN for its empty cells."""
    from pandas.api.types import infer_dtype

    if column.dtype.kind not in "biuf":
        column = column.astype(object)
        if infer_dtype(column.dropna()) not in {*_NUMBER_KINDS, "boolean", "empty"}:
            raise TypeError(
                f"Column {column.name!r} must hold real numbers, but holds "
                f"{_describe_content(column)}. Leave it out with values=[...], "
                "convert it with pandas.to_numeric, or pass decimal, thousands or "
                "na_values to pandas.read_csv."
            )
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def _read_ids(column: pd.Series | pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Return each row's code and the distinct ids, which must be of one type."""
    codes, ids = _factorize(column)
    if ids.inferred_type.startswith("mixed"):
        types = sorted({type(one).__name__ for one in ids})
        if len(types) > 1:
            raise TypeError(
                f"Column {column.name!r} mixes ids of types {types}, so that 1 and "
                "'1' would be two series. Convert it with astype('string')."
            )
    if ids.inferred_type == "string":
        _warn_of_lookalike_ids(ids.tolist(), column.name)
    return codes, ids


def _warn_of_lookalike_ids(ids: list[str], label: Hashable) -> None:
    """Point out a typing slip that splits a series; the ids may truly differ."""
    first_spellings: dict[str, str] = {}
    for spelling in ids:
        plain = unicodedata.normalize("NFKC", spelling).strip().casefold()
        first = first_spellings.setdefault(plain, spelling)
        if first != spelling:
            warnings.warn(
                f"Column {label!r} has the ids {first!a} and {spelling!a}, which "
                "become two series. If they are one, clean the column with "
                ".str.normalize('NFKC').str.strip().str.casefold().",
                stacklevel=4,
            )
            return


def _read_times(column: pd.Series | pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Return each row's code and the distinct times, in a type that subtracts."""
    import pandas as pd

    codes, times = _factorize(column)
    kind = times.inferred_type
    if times.empty or kind == "period":
        return codes, times
    if kind in _DATE_KINDS:
        return codes, pd.DatetimeIndex(times)
    if kind in _DURATION_KINDS:
        return codes, pd.TimedeltaIndex(times)
    if kind == "time":
        return codes, pd.to_timedelta(times.astype(str))
    if kind not in _NUMBER_KINDS:
        raise TypeError(
            f"Column {column.name!r} must hold numbers, dates or durations, but "
            f"holds {_describe_content(times)}. Convert it with "
            "pandas.to_datetime(..., format=...), pandas.to_timedelta or "
            "pandas.to_numeric, or pass date_format or decimal to pandas.read_csv."
        )
    times = times.astype(np.int64 if kind == "integer" else np.float64)
    if np.isinf(times).any():
        raise ValueError(f"Column {column.name!r} has infinite times; drop those rows.")
    return codes, times


def _describe_content(column: pd.Series | pd.Index) -> str:
    """Show an entry, if there is one the entry that keeps a column from parsing."""
    import pandas as pd

    entries = pd.Series(column.dropna().unique(), dtype=object)
    entry = entries[pd.to_numeric(entries.astype(str), errors="coerce").isna().idxmax()]
    kind = "text" if isinstance(entry, str) else type(entry).__name__
    return f"{kind} such as {entry!r}"


def _factorize(column: pd.Series | pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Return each row's code, -1 for an empty cell, and the distinct entries."""
    codes, distinct = column.factorize()
    if distinct.dtype.kind == "O":
        # Unwrap categories, so that they sort by value and not as declared.
        distinct = distinct.astype(object).infer_objects()
    return codes, distinct


def _sorted_codes(codes: np.ndarray, distinct: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Renumber the codes so that they rise with the entries that they stand for."""
    if distinct.is_monotonic_increasing:
        return codes, distinct
    order = distinct.argsort()
    # The spare last entry keeps the code -1 as it is.
    ranks = np.full(len(order) + 1, -1)
    ranks[order] = np.arange(len(order))
    return ranks[codes], distinct[order]


def _count_empty_rows(key_codes: dict[Hashable, np.ndarray], channels: list[np.ndarray]) -> int:
    """Count the wholly empty rows, which alone may lack an id or a time."""
    lacks_key = {label: codes < 0 for label, codes in key_codes.items()}
    is_empty = np.logical_and.reduce(list(lacks_key.values()))
    for channel in channels:
        is_empty &= np.isnan(channel)
    if is_empty.all():
        raise ValueError("The table has no rows with data.")
    for label, is_lacking in lacks_key.items():
        rows = np.flatnonzero(is_lacking & ~is_empty)
        if len(rows):
            raise ValueError(
                f"Column {label!r} is empty in {len(rows)} row(s) with other data, "
                f"first in row {rows[0]} (counting from 0). Fill it in, or drop "
                f"those rows with frame.dropna(subset={[label]}). If the file has "
                "text such as 'NA' there, pass keep_default_na=False and "
                "na_values=[''] to pandas.read_csv."
            )
    return int(is_empty.sum())


def _grid_positions(
    times: pd.Index, time_codes: np.ndarray, same_series: np.ndarray, label: Hashable
) -> np.ndarray:
    """Place the sorted rows in one array of all series, leaving room for gaps."""
    advances = np.ones(len(time_codes), dtype=np.intp)
    advances[0] = 0
    if same_series.any():
        steps = count_steps(times, time_codes, same_series)
        if steps is None:
            warnings.warn(
                f"The times in column {label!r} are irregular, or too sparse on "
                "their grid, so each series is its rows in time order and missing "
                "steps are not marked as gaps. To mark them, round or resample the "
                "times to a regular step. If only the order matters, replace the "
                "times with their rank in each series: groupby(id)[time].rank().",
                stacklevel=3,
            )
        else:
            advances[1:][same_series] = steps
    return np.cumsum(advances, out=advances)
