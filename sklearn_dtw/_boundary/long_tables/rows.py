"""Putting the rows of a long table in order, by series and then by time."""

from typing import Any, NamedTuple

import numpy as np

from .entries import Key


class Rows(NamedTuple):
    """The rows that hold data, sorted by id and time."""

    order: np.ndarray  # their places in the table
    starts: np.ndarray  # where each series begins among them
    ids: np.ndarray  # one for each series
    time_codes: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.order))

    def series_of(self, rows: Any) -> Any:
        return np.searchsorted(self.starts, rows, side="right") - 1


def sort_rows(ids: list[Key], times: Key, channels: list[np.ndarray]) -> Rows:
    """Drop the empty rows and sort the rest, of which no two may share id and time."""
    keys = [*ids, times]
    n_empty_rows, id_codes = _count_empty_rows(keys, channels), ids[0].codes
    for key in ids[1:]:
        id_codes = np.unique(id_codes * len(key.distinct) + key.codes, return_inverse=True)[1]
    # Empty rows have the least codes, which sorts them first.
    codes = id_codes * len(times.distinct) + times.codes
    # The stable sort is the faster one only for rows that are in order already.
    order = np.argsort(codes, stable=bool((codes[1:] >= codes[:-1]).all()))[n_empty_rows:]
    id_codes, time_codes = id_codes[order], times.codes[order]
    same_series = id_codes[1:] == id_codes[:-1]
    repeats = np.flatnonzero(same_series & (time_codes[1:] == time_codes[:-1]))
    if len(repeats):
        raise _repeated(keys, *np.flatnonzero(codes == codes[order[repeats[0]]])[:2])
    starts = np.flatnonzero(np.append(True, ~same_series))
    parts = [key.distinct[key.codes[order[starts]]] for key in ids]
    names = np.fromiter(zip(*parts, strict=True), object) if len(ids) > 1 else np.array(parts[0])
    return Rows(order, starts, names, time_codes)


def _repeated(keys: list[Key], first: int, second: int) -> ValueError:
    entries = [f"{key.label}={key.distinct[key.codes[first]]}" for key in keys]
    labels, times = [key.label for key in keys], keys[-1].distinct
    is_local_clock = times.dtype.kind == "M" and times.tz is None and not times.is_normalized
    zone_advice = (
        " If daylight saving repeats this hour, give the times their time zone first, with "
        ".dt.tz_localize(zone, ambiguous='infer') for each series."
    )
    return ValueError(
        f"Rows {first} and {second} (counting from 0) both have {' and '.join(entries)}. If they "
        f"are two series, add a column to id. Otherwise use frame.drop_duplicates({labels}) or "
        f"frame.groupby({labels}).mean(numeric_only=True).{zone_advice * is_local_clock}"
    )


def _count_empty_rows(keys: list[Key], channels: list[np.ndarray]) -> int:
    """Count the wholly empty rows, which alone may lack an id or a time."""
    is_empty = np.all([key.codes < 0 for key in keys] + [np.isnan(one) for one in channels], axis=0)
    if is_empty.all():
        raise ValueError("The table has no rows with data.")
    for key in keys:
        rows = np.flatnonzero((key.codes < 0) & ~is_empty)
        if len(rows):
            raise ValueError(
                f"Column {key.label!r} is empty in {len(rows)} row(s) with other data, first in "
                f"row {rows[0]} (counting from 0). Fill it in, or drop those rows with "
                f"frame.dropna(subset={[key.label]}). If the file has text such as 'NA' there, "
                "pass keep_default_na=False and na_values=[''] to pandas.read_csv."
            )
    return int(is_empty.sum())
