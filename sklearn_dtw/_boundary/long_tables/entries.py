"""Reading the entries of one column of a long table as values, ids or times."""

from __future__ import annotations

import unicodedata
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._warnings import warn

if TYPE_CHECKING:
    import pandas as pd

# Results of pandas.api.types.infer_dtype.
_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal"}
_DATE_KINDS = {"datetime64", "datetime", "date"}
_DURATION_KINDS = {"timedelta64", "timedelta"}


class Key(NamedTuple):
    """An id column, or the time column."""

    label: Hashable
    codes: np.ndarray  # each row's place in `distinct`, or -1 for an empty entry
    distinct: pd.Index  # sorted


def read_values(column: pd.Series) -> np.ndarray:
    """Convert a value column to float64, with NaN for its empty entries."""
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


def read_ids(column: pd.Series) -> Key:
    """Read the ids, which must be of one type."""
    codes, ids = _factorize(column)
    if ids.inferred_type.startswith("mixed"):
        types = sorted({type(one).__name__ for one in ids})
        if len(types) > 1:
            raise TypeError(
                f"Column {column.name!r} mixes ids of types {types}, so that 1 and "
                "'1' would be two series. Convert it with astype('string')."
            )
    if ids.dtype.kind == "f" and (np.spacing(np.abs(ids.to_numpy())) > 1).any():
        raise ValueError(
            f"Column {column.name!r} holds ids as floats too large to keep their last digits, so "
            "different ids may have merged. One empty entry makes pandas read integers as floats; "
            f"pass dtype={{{column.name!r}: 'string'}} to pandas.read_csv."
        )
    if ids.inferred_type == "string":
        _warn_of_lookalike_ids(ids.tolist(), column.name)
    return _sorted_key(column.name, codes, ids)


def _warn_of_lookalike_ids(ids: list[str], label: Hashable) -> None:
    """Point out a typing slip that splits a series; the ids may truly differ."""
    first_spellings: dict[str, str] = {}
    for spelling in ids:
        plain = unicodedata.normalize("NFKC", spelling).strip().rstrip(".,;\0").casefold()
        first = first_spellings.setdefault(plain, spelling)
        if first != spelling:
            warn(
                f"Column {label!r} has the ids {first!a} and {spelling!a}, which "
                "become two series. If they are one, clean the column with "
                ".str.normalize('NFKC').str.strip(' .,;').str.casefold()."
            )
            return


def read_times(column: pd.Series) -> Key:
    """Read the times, which must not be text: that would sort 10 before 9."""
    codes, times = _factorize(column)
    return _sorted_key(column.name, codes, _as_times(times, column.name))


def count_rows(ids: list[Key]) -> Key:
    """Number the rows of each series, in the place of times."""
    import pandas as pd

    codes = [key.codes for key in ids]
    counts = pd.Series(codes[0]).groupby(codes).cumcount().where(codes[0] >= 0, -1).to_numpy()
    return Key(None, counts, pd.RangeIndex(counts.max(initial=0) + 1))


def _as_times(times: pd.Index, label: Hashable) -> pd.Index:
    """Convert the times to a type that subtracts. Numbers keep theirs, and so all digits."""
    import pandas as pd

    kind = times.inferred_type
    if times.empty or kind == "period":
        return times
    if kind in _DATE_KINDS:
        return _as_date_times(times, label)
    if kind in _DURATION_KINDS:
        return pd.TimedeltaIndex(times)
    if kind == "time":
        return pd.to_timedelta(times.astype(str))
    if kind not in _NUMBER_KINDS:
        raise TypeError(
            f"Column {label!r} must hold numbers, dates or durations, but "
            f"holds {_describe_content(times)}. Convert it with "
            "pandas.to_datetime(..., format=...), pandas.to_timedelta or "
            "pandas.to_numeric, or pass date_format or decimal to pandas.read_csv."
        )
    if np.isinf(times.astype(np.float64)).any():
        raise ValueError(f"Column {label!r} has infinite times; drop those rows.")
    return times


def _as_date_times(times: pd.Index, label: Hashable) -> pd.DatetimeIndex:
    import pandas as pd

    # pandas keeps date times as objects if their zones differ, as summer's and winter's do.
    if times.dtype != object:
        return pd.DatetimeIndex(times)
    has_zone = [getattr(one, "tzinfo", None) is not None for one in times]
    if any(has_zone) and not all(has_zone):
        raise TypeError(
            f"Column {label!r} mixes times with and without a time zone. If the latter are in "
            "UTC, convert it with pandas.to_datetime(..., utc=True)."
        )
    return pd.to_datetime(times, utc=all(has_zone))


def _describe_content(column: pd.Series | pd.Index) -> str:
    """Show the first entry that is no number, or else the first of all."""
    import pandas as pd

    entries = pd.Series(column.dropna().to_numpy(dtype=object), dtype=object)
    entry = entries[pd.to_numeric(entries.astype(str), errors="coerce").isna().idxmax()]
    kind = "text" if isinstance(entry, str) else type(entry).__name__
    return f"{kind} such as {entry!r}"


def _factorize(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Return each row's code, -1 for an empty entry, and the distinct entries."""
    codes, distinct = column.factorize()
    if distinct.dtype.kind == "O":
        # Unwrap categories, so that they sort by value and not as declared.
        distinct = distinct.astype(object).infer_objects()
    return codes, distinct


def _sorted_key(label: Hashable, codes: np.ndarray, distinct: pd.Index) -> Key:
    """Renumber the codes so that they rise with the entries that they stand for."""
    if distinct.is_monotonic_increasing:
        return Key(label, codes, distinct)
    order = distinct.argsort()
    # The spare last entry keeps the code -1 as it is.
    ranks = np.full(len(order) + 1, -1)
    ranks[order] = np.arange(len(order))
    return Key(label, ranks[codes], distinct[order])
