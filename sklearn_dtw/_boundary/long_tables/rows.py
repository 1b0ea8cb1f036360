"""Putting the rows of a long table in order, by series and then by time."""

from typing import NamedTuple

import numpy as np

from .entries import Key


class Rows(NamedTuple):
    """The rows that hold data, sorted by id and time."""

    order: np.ndarray  # their places in the table
    time_codes: np.ndarray
    same_series: np.ndarray  # for each row but the last, whether the next one has its id


def sort_rows(ids: Key, times: Key, channels: list[np.ndarray]) -> Rows:
    """Drop the empty rows and sort the rest, of which no two may share id and time."""
    n_empty_rows = _count_empty_rows(ids, times, channels)
    # Empty rows have the code -1 twice, which sorts them first.
    order = np.argsort(ids.codes * len(times.distinct) + times.codes, kind="stable")[n_empty_rows:]
    id_codes, time_codes = ids.codes[order], times.codes[order]
    same_series = id_codes[1:] == id_codes[:-1]
    repeats = np.flatnonzero(same_series & (time_codes[1:] == time_codes[:-1]))
    if len(repeats):
        first, second = order[repeats[0]], order[repeats[0] + 1]
        cells = [f"{key.label}={key.distinct[key.codes[first]]}" for key in (ids, times)]
        labels = [ids.label, times.label]
        raise ValueError(
            f"Rows {first} and {second} (counting from 0) both have {' and '.join(cells)}. "
            f"Drop repeats with frame.drop_duplicates({labels}), or average them with "
            f"frame.groupby({labels}).mean()."
        )
    return Rows(order, time_codes, same_series)


def _count_empty_rows(ids: Key, times: Key, channels: list[np.ndarray]) -> int:
    """Count the wholly empty rows, which alone may lack an id or a time."""
    is_empty = (ids.codes < 0) & (times.codes < 0)
    for channel in channels:
        is_empty &= np.isnan(channel)
    if is_empty.all():
        raise ValueError("The table has no rows with data.")
    for key in ids, times:
        rows = np.flatnonzero((key.codes < 0) & ~is_empty)
        if len(rows):
            raise ValueError(
                f"Column {key.label!r} is empty in {len(rows)} row(s) with other data, first in "
                f"row {rows[0]} (counting from 0). Fill it in, or drop those rows with "
                f"frame.dropna(subset={[key.label]}). If the file has text such as 'NA' there, "
                "pass keep_default_na=False and na_values=[''] to pandas.read_csv."
            )
    return int(is_empty.sum())
