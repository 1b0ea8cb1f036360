"""Find the regular grid on which the series of a long table were sampled."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from .entries import Key
from .rows import Rows

if TYPE_CHECKING:
    import pandas as pd

# Share of a step by which a rounded or jittered spacing may miss the grid.
STEP_TOLERANCE = 0.1
# Bounds the memory of the filled series, and rejects grids that fit by accident.
MAX_STEPS_PER_ROW = 10

HOURS_PER_DAY = 24
MEAN_DAYS_PER_MONTH = 365.2425 / 12
# Months differ in length, and their first or last working day moves as well.
MONTH_TOLERANCE_DAYS = 6

# Dates written without separators, such as 20240131, by their number of digits.
DIGIT_FORMATS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def grid_positions(times: Key, rows: Rows) -> np.ndarray:
    """Place the sorted rows in one array of all series, leaving room for gaps."""
    advances = np.ones(len(rows.order), dtype=np.intp)
    advances[0] = 0
    if rows.same_series.any():
        advances[1:][rows.same_series] = _count_steps(times, rows)
    return np.cumsum(advances, out=advances)


def _count_steps(times: Key, rows: Rows) -> np.ndarray | int:
    """Count the grid steps between successive rows of a series; 1 if there is no grid."""
    for spacings in _candidate_spacings(times.distinct, rows):
        steps = _as_whole_steps(spacings)
        if steps is not None:
            return steps
    warnings.warn(
        f"The times in column {times.label!r} are irregular, or too sparse on their grid, so each "
        "series is its rows in time order and missing steps are not marked as gaps. To mark them, "
        "round or resample the times to a regular step. If only the order matters, replace the "
        "times with their rank in each series: groupby(id)[time].rank().",
        stacklevel=4,
    )
    return 1


def _spacings(ticks: np.ndarray, rows: Rows) -> np.ndarray:
    """Measure within series only, since each may start at its own offset."""
    # Unsigned, the difference of two rising integers is exact whatever their size.
    if ticks.dtype.kind in "iu":
        ticks = ticks.astype(np.uint64)
    return np.diff(ticks[rows.time_codes])[rows.same_series].astype(np.float64, copy=False)


def _candidate_spacings(times: pd.Index, rows: Rows) -> Iterator[np.ndarray]:
    """Yield the spacings in each unit that may make them regular."""
    if times.dtype.kind == "M":
        yield from _calendar_spacings(times, rows)
    elif hasattr(times, "asi8"):  # durations and periods
        yield _spacings(times.asi8, rows)
    elif (dates := _dates_from_digits(times)) is not None:
        yield from _calendar_spacings(dates, rows)
    else:
        numbers = times.to_numpy()
        spacings = _spacings(numbers, rows)
        # At the limit of a float's precision, rounding alone makes spacings double.
        if numbers.dtype.kind != "f" or spacings.min() > np.spacing(np.abs(numbers).max()):
            yield spacings


def _dates_from_digits(numbers: pd.Index) -> pd.DatetimeIndex | None:
    """Read sorted numbers as dates if all are such, for 20240201 follows 20240131 with no gap."""
    import pandas as pd

    first, last = str(int(numbers[0])), str(int(numbers[-1]))
    has_likely_years = "1900" <= first[:4] <= last[:4] <= "2099"
    if not (has_likely_years and len(first) == len(last) and len(first) in DIGIT_FORMATS):
        return None
    integers = numbers.astype(np.int64)
    dates = pd.to_datetime(integers.astype(str), format=DIGIT_FORMATS[len(first)], errors="coerce")
    return None if dates.hasnans or (integers != numbers).any() else dates


def _calendar_spacings(times: pd.DatetimeIndex, rows: Rows) -> Iterator[np.ndarray]:
    """Yield the spacings in the units of the calendar or the clock, the likeliest first."""
    ticks_per_hour = np.timedelta64(1, "h") / np.timedelta64(1, times.unit)
    hours = _spacings(times.asi8, rows) / ticks_per_hour
    # Daylight saving moves a spacing by an hour, also once it is stored as UTC.
    days = _round_to_unit(hours, HOURS_PER_DAY, tolerance=1)
    if days is None:
        if times.tz is not None and hours.min() >= 1:
            clock_hours = _spacings(times.tz_localize(None).asi8, rows) / ticks_per_hour
            # An hourly grid follows elapsed time: a skipped clock hour is no gap.
            if clock_hours.min() > 1:
                yield clock_hours
        yield hours
        return

    if days.min() == 1 and times.day_of_week.max() < 5:
        dates = times.tz_localize(None).to_numpy().astype("datetime64[D]")
        yield _spacings(np.busday_count(dates[0], dates), rows)
    months = _round_to_unit(days, MEAN_DAYS_PER_MONTH, MONTH_TOLERANCE_DAYS)
    # Exact multiples of, say, four weeks only resemble months.
    if months is not None and (days / days.min() % 1).any():
        yield months
    yield days


def _as_whole_steps(spacings: np.ndarray) -> np.ndarray | None:
    """Express the spacings as multiples of the smallest, if that makes a grid."""
    smallest = spacings.min()
    is_single_step = spacings < 1.5 * smallest
    # A few stray readings must not impose their finer step on every series.
    if np.count_nonzero(is_single_step) * MAX_STEPS_PER_ROW < len(spacings):
        return None
    # Averaging cancels rounding errors, which a long gap would multiply.
    step = spacings.mean(where=is_single_step)
    if spacings.mean() > MAX_STEPS_PER_ROW * step:
        return None
    steps = _round_to_unit(spacings, step, STEP_TOLERANCE * step)
    return None if steps is None else steps.astype(np.intp)


def _round_to_unit(spacings: np.ndarray, unit: float, tolerance: float) -> np.ndarray | None:
    """Count whole units; None unless each spacing is near a positive multiple."""
    if spacings.min() < unit - tolerance:
        return None
    # In place where possible: on millions of rows, allocation is most of the cost.
    units = spacings / unit
    whole_units = np.rint(units)
    units -= whole_units
    # The margin keeps an error of exactly `tolerance` from failing by rounding.
    fits = np.abs(units, out=units).max() <= tolerance / unit + 1e-9
    return whole_units if fits else None
