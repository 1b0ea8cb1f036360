"""Refusing a table whose structure says that it would be misread."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine.collection import Collection
from .arrays import as_frame, is_a, is_plain_frame
from .headings import Axis, Headings, as_text, axis_of, date_readings

_TIME_WORD = (
    "t|date|(date)?time(stamp|point|step)?s?|step|period|year|quarter|month|week|(week)?day|"
    "hour|minute|sec(ond)?s?"
)
# Before a number, as in h0, these mean time too.
_STEP_WORD = rf"{_TIME_WORD}|h|hh|hr|he|d|wk|min|lag|slot|interval|(hour|day|week|month)s"
# So many numbered columns divide a period of so many days, as 24 hours do one.
_DAYS_BY_WIDTH = {7: 7, 168: 7, 31: 28}
_DAYS_BY_WIDTH |= dict.fromkeys([24, 25, 48, 96, 144, 288, 1440], 1)
_DAYS_BY_WIDTH |= dict.fromkeys([12, 52, 53, 365, 366], 365)
_BY_NUMBER = r"lambda c: c.astype(str).str.extract(r'(\d+)', expand=False).astype(int)"
# Among fewer entries, a measurement may count evenly, or have no repeat, by chance.
_FEWEST_TO_COUNT, _FEWEST_DISTINCT = 8, 20
# So many entries of a column, and of an index, show what it is.
_COLUMN_SAMPLE, _INDEX_SAMPLE = 20_000, 20


def labels_of(data: Any, name: str = "X") -> Sequence[Any]:
    """Return the labels along each axis, with None for an axis that has none."""
    if type(data) not in (np.ndarray, list):
        if is_a(data, "pandas", "Series", "DataFrame"):
            return data.axes
        if is_a(data, "xarray", "DataArray"):
            return [data.get_index(dim) for dim in data.dims]
        if (frame := as_frame(data, name)) is not None:
            return None, frame.columns
    return ()


def headings_of(data: Any) -> Headings:
    labels = labels_of(data)
    return as_text(labels[1]) if len(labels) == 2 else ()


def _names_time(name: Any, words: str = _TIME_WORD) -> bool:
    return name != "T" and re.fullmatch(words, str(name).lower()) is not None  # a temperature


def _are_dates(entries: Any) -> bool:
    """Tell dates, durations and periods, also as text, from ids."""
    if entries.dtype.kind in "biufmM" or is_a(entries, "pandas", "PeriodIndex"):
        return entries.dtype.kind not in "biuf"
    sample = as_text(entries[:_INDEX_SAMPLE])
    is_code = bool(sample) and all(re.fullmatch(r"\d{4}\W?[QWM]\d\d?", one) for one in sample)
    is_dated = axis_of(sample).is_calendar and not sample[0].isdigit()
    return is_code or (is_dated and bool(date_readings(sample)))


def _time_level(index: Any) -> Any:
    """Return the level of a pandas index that runs through time, or None."""
    for number, label in enumerate(() if index is None else index.names):
        level = index.get_level_values(number)
        if _names_time(label) or _are_dates(level):
            return level
    return None


def _are_steps(axis: Axis, label: Any, rows: Any) -> bool:
    """Tell whether headings run through time, given that the `rows` do too."""
    words = re.findall(r"[a-z]+", f"{label or ''} {axis.steps[:1]}".lower())
    if axis.is_calendar or axis.is_generated or any(_names_time(w, _STEP_WORD) for w in words):
        return True
    days = _DAYS_BY_WIDTH.get(len(axis.steps))
    if words or days is None or (axis.times is not None and axis.times[0] > 1):
        return False
    if rows.dtype.kind != "M":
        return True
    # An hour is allowed for daylight saving.
    spacings = np.diff(np.unique(np.asarray(rows, "datetime64[s]")))
    return bool((spacings >= np.timedelta64(24 * days - 1, "h")).all())


def _time_down_the_rows(place: str, transposed: str, name: str) -> ValueError:
    return ValueError(
        f"{place} runs through time, and the headings do not, but a series goes along a row. If "
        f"each column is a series, pass {transposed}. A long table goes through "
        f"series_from_frame({name}, id=..., time=...), and a single series in a list. If each row "
        f"is a series, pass numpy.asarray({name}) or head the columns t0, t1 and so on."
    )


def check_wide(data: Any, labels: Sequence[Any], name: str) -> Axis:
    """Check the labels of a table or DataArray with a series in each row; return its steps."""
    index, columns, *channels = labels
    headings, is_frame = as_text(columns), is_plain_frame(data) or as_frame(data, name) is not None
    axis, label = axis_of(headings), None if index is None else columns.names[-1]
    if channels and _time_level(channels[0]) is not None and _time_level(columns) is None:
        raise ValueError(
            f"The last axis of {name} runs through time, but axes go (series, time, channel). "
            f"Pass {name}.transpose({index.name!r}, {channels[0].name!r}, {label!r})."
        )
    line = "".join(headings or (as_text(index.names) if index is not None else ()))
    if len(headings) < 2 and len(re.findall(r"[;,|\t]", line)) > 1:
        raise ValueError(
            f"{name} has one column, headed {line[:40]!r}. Read the file with its "
            "separator, as in pandas.read_csv(file, sep=';', decimal=',')."
        )
    rows = _time_level(index)
    if rows is None and index is not None and len(axis.steps) < _FEWEST_TO_COUNT:
        # Under so few steps, several levels make a panel, and unnamed numbers may be years.
        years = axis_of(as_text(index[:_INDEX_SAMPLE]))
        are_years = years.is_calendar and not years.stem and len(years.steps) > _FEWEST_TO_COUNT
        rows = index if index.nlevels > 1 or (are_years and not axis.steps) else None
    if rows is not None and not _are_steps(axis, label, rows):
        transposed = f"{name}.T" if is_frame else f"{name}.transpose({label!r}, ...)"
        raise _time_down_the_rows(f"The index of {name}", transposed, name)
    if is_frame and len(axis.steps) < len(headings):
        _check_other_columns(as_frame(data, name), axis, label, name)
    may_be_mixed = is_frame and index is not None and columns.dtype.kind == "O"
    if may_be_mixed and len({isinstance(column, str) for column in columns.tolist()}) > 1:
        raise TypeError(f"Only some headings of {name} are text: pass {name}.rename(columns=str).")
    if not axis.is_ordered:
        key = "pandas.to_datetime" if axis.is_calendar else _BY_NUMBER
        shown = ", ".join([*axis.steps[:3], "...", axis.steps[-1]])
        raise ValueError(
            f"The headings of {name} are out of order, or sorted as text ({shown}), but "
            f"columns are read as successive steps. Sort them, as in {name}.sort_index(axis=1, key="
            f"{key}). If they are the file's first series, read it with header=None. If the order "
            f"is meant, pass numpy.asarray({name})."
        )
    return axis


def _check_other_columns(frame: Any, axis: Axis, label: Any, name: str) -> None:
    """Check the columns that are not among the steps."""
    steps, has_index = set(axis.steps), is_a(frame.to_native(), "pandas", "DataFrame")
    pairs = zip(frame.columns, as_text(frame.columns), strict=True)
    others = [column for column, heading in pairs if heading not in steps]
    for column in others[:_INDEX_SAMPLE]:
        entries = frame.get_column(column).head(_INDEX_SAMPLE).to_numpy()
        is_time = _are_dates(entries) or (steps and _names_time(column))
        if is_time and not _are_steps(axis, label, entries):
            turn = f"set_index({column!r}).T" if has_index else f"drop([{column!r}]).to_pandas().T"
            place = f"Column {column!r} of {name}, where real numbers belong,"
            raise _time_down_the_rows(place, f"{name}.{turn}", name)
    if steps and others:
        shown = f"{others[:6]}{' and more' * (len(others) > 6)}"
        listed = others if len(others) <= 6 else "[...]"
        has_ids = has_index and any(frame.to_native().index.names)
        mend = f"set_index({listed}{', append=True' * has_ids})" if has_index else f"drop({listed})"
        raise ValueError(
            f"{name} has the column(s) {shown} beside the steps {axis.steps[0]!r} to "
            f"{axis.steps[-1]!r}, but a row must be one series of real numbers. Pass "
            f"{name}.{mend}. If these are not the "
            "file's headings, see skiprows in pandas.read_csv. If they are steps, pass "
            f"numpy.asarray({name}); if they are another channel, use numpy.stack(..., axis=2)."
        )


def _is_key(label: Any, entries: np.ndarray, lengths: np.ndarray) -> bool:
    """Tell a time, an id or a row number from a measurement, in series that lie end to end."""
    known = ~np.isnan(entries)
    owners = np.repeat(np.arange(len(lengths)), lengths)[known][:_COLUMN_SAMPLE]
    sample, inside = entries[known][:_COLUMN_SAMPLE], np.diff(owners) == 0
    if not inside.any() or np.isinf(sample).any():
        return False
    moves, is_whole = np.diff(sample)[inside], (sample == np.floor(sample)).all()
    if not moves.any():  # an id, if no two series share it
        return is_whole and 2 < len(np.unique(sample)) == len(np.unique(owners))
    if _names_time(label) and (is_whole or (moves > 0).all()):
        return True
    if len(sample) < _FEWEST_TO_COUNT or not (is_whole or len(lengths) > 2):
        return False
    step = np.median(moves)
    if step and np.isclose(moves, step, rtol=1e-3, atol=0).mean() > 2 / 3:
        return True
    # The row numbers of a shuffled table use most of a range, each number once.
    is_distinct = is_whole and _FEWEST_DISTINCT <= len(sample) == len(np.unique(sample))
    return is_distinct and np.ptp(entries[known]) < 2 * np.count_nonzero(known)


def check_no_keys(labels: Sequence[Any], series: Collection, name: str, mend: str) -> None:
    """Refuse channels that number the series or their steps, unless no other would be left."""
    pairs = zip(labels, series.values.T, strict=True) if len(labels) > 1 else ()
    keys = [label for label, entries in pairs if _is_key(label, entries, series.lengths)]
    if 0 < len(keys) < len(labels):
        raise ValueError(
            f"The column(s) {keys} of {name} hold times, ids or row numbers by their look, and "
            f"would be read as measurements. {mend.format(name=name, keys=keys)}"
        )


def check_one_series(labels: Sequence[Any], name: str) -> None:
    """Check the labels of one series: its steps, and then its channels."""
    index, *channels = labels
    if index is not None and (index.dtype.kind in "mM" or _names_time(index.name)):
        if not index.is_monotonic_increasing:
            raise ValueError(f"{name} is not in time order: sort it, as with .sort_index().")
    elif channels and index is not None and _time_level(channels[0]) is not None:
        raise ValueError(
            f"The headings of {name} run through time, but the steps of one series go down its "
            "rows, with a column for each channel. Transpose it with .T."
        )
