"""Measuring between the times of a long table, in units of the clock or the calendar."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Pairs = tuple[np.ndarray, np.ndarray]  # the places of earlier and later times

HOUR = np.timedelta64(3600, "s")
HOURS_PER_DAY = 24
MEAN_DAYS_PER_MONTH = 365.2425 / 12
# Months differ in length, and their first or last working day moves as well.
MONTH_TOLERANCE_DAYS = 6

# Dates written without separators, such as 20240131, by their number of digits.
DIGIT_FORMATS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
DIGIT_UNITS = {6: "MS", 8: "D", 10: "h", 12: "min", 14: "s"}


def with_digits_as_dates(times: pd.Index, step: Any) -> tuple[pd.Index, Any]:
    """Read sorted numbers as dates if all are such, for 20240201 follows 20240131 with no gap."""
    import pandas as pd

    if times.dtype.kind in "mM" or isinstance(times, pd.PeriodIndex):
        return times, step
    first, last = str(int(times[0])), str(int(times[-1]))
    has_likely_years = "1900" <= first[:4] <= last[:4] <= "2099"
    if has_likely_years and len(first) == len(last) and len(first) in DIGIT_FORMATS:
        digits = times.astype(np.int64)
        dates = pd.to_datetime(
            digits.astype(str), format=DIGIT_FORMATS[len(first)], errors="coerce"
        )
        if not dates.hasnans and (digits == times).all():
            return dates, f"{step}{DIGIT_UNITS[len(first)]}" if isinstance(step, Real) else step
    return times, step


def read_step(step: Any, times: pd.Index) -> dict[str, float]:
    """Return the size of a given step in each unit in which it may be meant."""
    import pandas as pd

    is_number = isinstance(step, Real) and not isinstance(step, bool | np.timedelta64)
    if times.dtype.kind not in "mM":
        if is_number and 0 < step < np.inf:
            return {"own": float(step)}
        raise ValueError(f"step must be a positive number for these times; got {step!r}.")
    with suppress(TypeError, ValueError):
        is_duration = isinstance(step, np.timedelta64)
        offset = pd.tseries.frequencies.to_offset(pd.Timedelta(step) if is_duration else step)
        first = pd.Timestamp("2001") + offset
        hours = (first + offset - first) / HOUR
        if hours > 0 and offset.rule_code == "B":
            return {"business days": offset.n}
        if hours > 0 and offset.rule_code.startswith(("M", "Q", "Y", "BM", "BQ", "BY")):
            return {"months": round(hours / HOURS_PER_DAY / MEAN_DAYS_PER_MONTH)}
        if hours > 0:
            return {"days": hours / HOURS_PER_DAY, "clock hours": hours, "hours": hours}
    raise ValueError(
        f"step must be a positive duration or a pandas frequency for these times, such as "
        f"'15min', 'D', 'B' or 'MS'; got {step!r}."
    )


def _between(ticks: np.ndarray, pairs: Pairs) -> np.ndarray:
    # Unsigned, the difference of two rising integers is exact whatever their size.
    if ticks.dtype.kind in "iu":
        ticks = ticks.astype(np.uint64)
    return (ticks[pairs[1]] - ticks[pairs[0]]).astype(np.float64, copy=False)


def spacings(times: pd.Index, pairs: Pairs, asked: Any = ()) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each unit that may make the times regular, the likeliest first, with the spacings."""
    import pandas as pd

    if isinstance(times, pd.PeriodIndex):
        yield "own", _between(times.asi8, pairs)
        return
    if times.dtype.kind not in "mM":
        numbers = times.to_numpy()
        own = _between(numbers, pairs)
        # At the limit of a float's precision, rounding alone makes spacings double.
        if numbers.dtype.kind != "f" or own.min() > np.spacing(np.abs(numbers).max()):
            yield "own", own
        return
    ticks_per_hour = HOUR / np.timedelta64(1, times.unit)
    hours = _between(times.asi8, pairs) / ticks_per_hour
    # Daylight saving moves a spacing by an hour, also once it is stored as UTC.
    days = round_to_unit(hours, HOURS_PER_DAY, tolerance=1) if times.dtype.kind == "M" else None
    if days is not None:
        if times.day_of_week.max() < 5 and (days.min() == 1 or "business days" in asked):
            dates = times.tz_localize(None).to_numpy().astype("datetime64[D]")
            yield "business days", _between(np.busday_count(dates[0], dates), pairs)
        months = round_to_unit(days, MEAN_DAYS_PER_MONTH, MONTH_TOLERANCE_DAYS)
        # Exact multiples of, say, four weeks only resemble months.
        if months is not None and (
            "months" in asked or (days / days.min() % 1).any() or times.day.nunique() == 1
        ):
            yield "months", months
        yield "days", days
    elif times.dtype.kind == "M" and times.tz is not None and hours.min() >= 1:
        clock_hours = _between(times.tz_localize(None).asi8, pairs) / ticks_per_hour
        # An hourly grid follows elapsed time: a skipped clock hour is no gap.
        if clock_hours.min() > 1:
            yield "clock hours", clock_hours
    if days is None or asked:
        yield "hours", hours


def round_to_unit(spacings: np.ndarray, unit: float, tolerance: float) -> np.ndarray | None:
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


def advanced(times: pd.Index, amounts: np.ndarray, unit: str) -> pd.Index:
    """Return each time plus its amount of the unit."""
    if unit == "own":
        is_whole = times.inferred_type in ("integer", "period")
        return times + np.rint(amounts).astype(int) if is_whole else times.astype(float) + amounts
    clock = times if unit == "hours" else times.tz_localize(None)
    if unit in ("business days", "months"):
        counts, days = np.rint(amounts).astype(int), clock.to_numpy().astype("datetime64[D]")
        if unit == "months":
            first = days.astype("datetime64[M]")
            last_days = (first + counts + 1).astype(days.dtype) - 1
            same_days = (first + counts).astype(days.dtype) + (days - first)
            later = last_days if clock.is_month_end.all() else np.minimum(same_days, last_days)
        else:
            later = np.busday_offset(days, counts)
        clock = clock + (later - days)
    else:
        ticks = amounts * (HOUR / np.timedelta64(1, times.unit))
        ticks *= HOURS_PER_DAY if unit == "days" else 1
        clock = clock + np.rint(ticks).astype(f"timedelta64[{times.unit}]")
    if unit == "hours":
        return clock
    return clock.tz_localize(times.tz, ambiguous=amounts >= 0, nonexistent="shift_forward")
