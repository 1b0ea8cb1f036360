"""Turn a long pandas table into series and their ids."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from .._boundary.long_tables.columns import find_column, refuse_row_numbers, value_labels
from .._boundary.long_tables.entries import read_ids, read_times, read_values
from .._boundary.long_tables.rows import sort_rows
from .._boundary.long_tables.time_grid import grid_positions
from .._boundary.public import public

if TYPE_CHECKING:
    import pandas as pd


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
        If a column is not found, a row lacks its id or time, an id has two
        rows at one time, ids are floats too large to be exact, or `values` is
        None and a column looks like saved row numbers.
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
    fit, and so are numbers that all spell dates, such as 202401 or 20240131. The
    times are regular if every spacing is a whole number of steps, to within a tenth
    of a step; at least one spacing in ten is a single step; and the mean spacing is
    at most ten steps. Otherwise each series is its rows in time order, with nothing
    inserted.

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
        package = type(frame).__module__.partition(".")[0]
        kind = f"{package}.{type(frame).__name__}".removeprefix("builtins.")
        raise TypeError(
            f"frame must be a pandas DataFrame, got {kind}. Read a file with pandas.read_csv; "
            "convert a polars or Arrow table with to_pandas(), and a pandas Series with to_frame()."
        )
    id_column, time_column = find_column(frame, id), find_column(frame, time)
    if id == time:
        raise ValueError(f"id and time are both {id!r}; name two different columns.")
    columns = [find_column(frame, label) for label in value_labels(frame, values, keys=[id, time])]
    channels = [read_values(column) for column in columns]
    ids, times = read_ids(id_column), read_times(time_column)
    rows = sort_rows(ids, times, channels)
    if values is None:
        refuse_row_numbers(columns, rows)

    positions = grid_positions(times, rows)
    steps = np.full((positions[-1] + 1, len(channels)), np.nan)
    for target, channel in zip(steps.T, channels, strict=True):
        target[positions] = channel[rows.order]
    bounds = [0, *positions[1:][~rows.same_series].tolist(), len(steps)]
    return [steps[start:stop] for start, stop in pairwise(bounds)], np.array(ids.distinct)
