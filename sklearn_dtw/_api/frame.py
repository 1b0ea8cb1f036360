"""Turn a long table into series and their ids."""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from .._boundary.long_tables.columns import as_pandas, find_column, value_labels
from .._boundary.long_tables.entries import count_rows, read_ids, read_times, read_values
from .._boundary.long_tables.rows import sort_rows
from .._boundary.long_tables.time_grid import find_grid
from .._boundary.parameters import check_choice, check_flag
from .._boundary.public import public
from .._boundary.tables import check_no_keys
from .._engine.collection import Collection

_NAME_THE_VALUES = (
    "Name the columns to use with values=[...]; reset_index(drop=True) leaves no row numbers."
)


@public
def series_from_frame(
    frame: Any,
    *,
    id: Hashable | list[Hashable],
    time: Hashable | None,
    values: Hashable | Iterable[Hashable] | None = None,
    start: str | None = None,
    step: Any = None,
    return_times: bool = False,
) -> tuple[Any, ...]:
    """Turn a long table, with one row for each id and time, into series.

    Parameters
    ----------
    frame : pandas, polars or Arrow table
        The table, with its rows in any order. Rows with no id, no time and no
        values are skipped. The table is not changed.
    id : column label or list of column labels
        The columns or index levels that say which series a row belongs to.
    time : column label or None
        The column or index level that orders the rows of a series: numbers, dates,
        date times, times of day, timedeltas or periods, but not text. With None, each
        series is its rows in the table's order.
    values : column label or list of column labels, default=None
        The numeric columns that become the channels, in this order. By default,
        all columns other than `id` and `time`.
    start : {"own", "shared"}, default=None
        Whether each series begins at its own first time, or at the table's, with a
        leading gap. None is "own", with a warning if the series overlap in time but
        start at clearly different times.
    step : number, str or timedelta, default=None
        The step of the grid: a number for numeric times, and otherwise a duration or a
        pandas frequency such as "15min", "B" or "MS". By default it is inferred.
    return_times : bool, default=False
        Whether to return each series' times as well.

    Returns
    -------
    series : list of ndarray of shape (length, n_channels)
        One float64 array for each id, which ends at its own last time. Empty entries,
        and steps of the grid that the series lacks, are NaN.
    ids : ndarray of shape (n_series,)
        The sorted ids, as tuples for several columns; ``series[i]`` belongs to ``ids[i]``.
    times : list of pandas.Index
        With `return_times`, the time of each step of each series, gaps included.

    Raises
    ------
    ValueError
        If a column is not found, a row lacks its id or time, an id has two rows at one
        time, or the times do not fit `step` or one calendar. Without `step`, also if a
        stray time, a finer series or a week code would stretch the series. Without
        `values`, also if a column holds ids, times or row numbers.
    TypeError
        If times or values are held as text or another unusable type.

    Warns
    -----
    UserWarning
        If the times are irregular, so that missing steps cannot be marked, or
        if two ids differ only in case, Unicode form, or spaces and stops at their ends.

    Notes
    -----
    The inferred step is the smallest spacing between successive rows of one series.
    Date times are counted in business days, days or calendar months where those fit.
    :ref:`tables` gives the rules.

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
    >>> late = frame[frame["load"] != 5]
    >>> series_from_frame(late, id="meter", time="hour", start="shared")[0][1].ravel()
    array([nan,  6.])
    """
    if start is not None:
        check_choice("start", start, "own", "shared")
    check_flag("return_times", return_times)
    frame, id_labels = as_pandas(frame), id if isinstance(id, list) else [id]
    keys = id_labels if time is None else [*id_labels, time]
    columns = [find_column(frame, label) for label in keys]
    if not id_labels or len(set(keys)) < len(keys):
        raise ValueError(f"id and time must name different columns; got {id!r} and {time!r}.")
    if time is None and (step is not None or start == "shared"):
        raise ValueError("step and start='shared' need a time column, but time is None.")
    labels = value_labels(frame, values, keys)
    channels = [read_values(find_column(frame, label)) for label in labels]
    ids = [read_ids(column) for column in columns[: len(id_labels)]]
    times = count_rows(ids) if time is None else read_times(columns[-1])
    rows = sort_rows(ids, times, channels)
    readings = np.array([channel[rows.order] for channel in channels]).T
    if values is None:
        check_no_keys(
            labels, Collection(readings, rows.starts, rows.lengths), "frame", _NAME_THE_VALUES
        )

    grid = find_grid(times, rows, start, step)
    steps = np.full((grid.positions[-1] + 1, len(channels)), np.nan)
    steps[grid.positions] = readings
    spans = list(pairwise([*grid.starts.tolist(), len(steps)]))
    series = [steps[first:stop] for first, stop in spans]
    if not return_times:
        return series, rows.ids
    all_times = grid.all_times(rows).rename(time)
    return series, rows.ids, [all_times[first:stop] for first, stop in spans]
