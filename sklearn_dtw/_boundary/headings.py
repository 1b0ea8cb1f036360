"""Reading the labels along one side of a table: whether they form an axis, and of what."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from .arrays import is_a

Headings = tuple[str, ...]

_DATE_NAMES = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|"
    "oct(ober)?|(nov|dec)(ember)?|(mon|fri|sun)(day)?|tue(s|sday)?|wed(nesday)?|thu(rs?|rsday)?|"
    "sat(urday)?"
)
_DATE_WORD = rf"(?<![a-z])({_DATE_NAMES})(?![a-z])|(?<=\d) ?[ap]m\b"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_YEAR = r"(?<![\d.])(18|19|20)\d\d(\d\d){0,5}(?!\d)"  # also at the head of 20240131
_CALENDAR = re.compile(rf"{_DATE_WORD}|{_YEAR}|\d:\d\d|\d/\d|\d[-.]\d+[-.]\d")
_PART_OF_NUMBER = re.compile(rf"{_DATE_WORD}|(?<=\d)(st|nd|rd|th|e[-+]\d+)\b")
# What scikit-learn and the simplifier call the steps of series that came without headings.
SIMPLIFIER_STEM = "dtwsimplifier"
_GENERATED_STEMS = "x", SIMPLIFIER_STEM
# Stands in for the parts that a date leaves out. It is a Monday in a leap year.
_NO_DATE = datetime(1624, 1, 1)
_DATE_FORMATS = (
    "%Y %m %d,%d %m %Y,%m %d %Y,%y %m %d,%d %m %y,%m %d %y,%d %b %Y,%d %b %y,%b %d %Y,"
    "%Y %m,%Y%m,%m %Y,%b %Y,%b %y,%Y %b,%m %d,%d %m,%b %d,%d %b,%b,%a,"
)
_CLOCK_FORMATS = ",%H:%M,%H:%M:%S,%I %p,%I:%M %p"


class Axis(NamedTuple):
    """The headings that follow one pattern, such as h0 to h23, or dates."""

    steps: Headings = ()
    stem: str = ""  # their letters, without the numbers
    is_calendar: bool = False  # whether they are dates, times or years
    times: np.ndarray | None = None  # their numbers or dates
    is_ordered: bool = True

    @property
    def is_generated(self) -> bool:
        return self.stem in _GENERATED_STEMS and self.steps[0] == f"{self.stem}0"

    @property
    def trailing_nan(self) -> str:
        """Say what NaN at the end of a row is under these headings."""
        if self.is_calendar:
            return "missing"
        if self.stem == SIMPLIFIER_STEM:
            return "no gaps"
        times = self.times if self.stem in ("", "column") else None  # the latter in polars
        is_position = times is not None and times[0] in (0, 1) and (np.diff(times) == 1).all()
        return "padding" if is_position or self.is_generated else "unclear"


def as_text(labels: Any) -> Headings:
    if is_a(labels, "pandas", "DatetimeIndex"):
        return _dates_as_text(labels.asi8.tobytes(), labels.dtype)
    labels = labels.tolist() if is_a(labels, "pandas", "Index") else labels  # far faster
    return tuple([" ".join(map(str, one)) if type(one) is tuple else str(one) for one in labels])


@lru_cache(maxsize=32)
def _dates_as_text(ticks: bytes, dtype: Any) -> Headings:
    """pandas takes microseconds to write a date, and each call reads its headings often."""
    import pandas as pd

    return tuple(map(str, pd.DatetimeIndex(np.frombuffer(ticks, np.int64), dtype=dtype)))


def _stem(heading: str) -> str | None:
    """Return the letters around a heading's numbers, or None if it has no number."""
    heading = _PART_OF_NUMBER.sub("0", heading.lower())
    return re.sub(r"[\W\d_]", "", heading) if re.search(r"\d", heading) else None


def _is_ordered(times: list[Any]) -> bool:
    """Allow either direction, and one wrap, as in the hours 6 to 23 and then 0 to 5."""
    n_falls = sum(later < earlier for earlier, later in pairwise([*times, times[0]]))
    return n_falls <= 1 or n_falls == len(times) - 1


@lru_cache(maxsize=32)
def date_readings(texts: Headings) -> list[list[datetime]]:
    """Return the texts as dates, in each format that fits them all: 1/2/20 has several."""
    with suppress(ValueError):
        return [[datetime.fromisoformat(text) for text in texts]]
    fields = [" ".join(re.findall(r"[\d:]+|(?<![a-z])[a-z]{1,3}", t.lower())) for t in texts]
    readings = []
    for parts in product(_DATE_FORMATS.split(","), _CLOCK_FORMATS.split(",")):
        form, rest = " ".join(parts).strip(), ""
        if "%y" not in form.lower():
            form, rest = f"{form} %Y %W", f" {_NO_DATE.year} 1"
        with suppress(ValueError):
            readings.append([datetime.strptime(text + rest, form) for text in fields])
    return readings


def _unevenness(dates: list[datetime]) -> float:
    spacings = [abs(later - earlier) for earlier, later in pairwise(dates)]
    return max(spacings) / min(spacings) if spacings and all(spacings) else np.inf


def _times(steps: Headings, is_calendar: bool) -> tuple[np.ndarray | None, bool]:
    """Return the steps' numbers or dates, if those are certain, and whether they are in order."""
    prefix = "".join(re.findall(r"^\D*[ _]|^X", steps[0]))  # as in sales_2024-01, or from R
    prefix = prefix if all(step.startswith(prefix) for step in steps) else ""
    texts = tuple(step.removeprefix(prefix) for step in steps)
    if is_calendar and (readings := date_readings(texts)):
        if len({date.tzinfo is None for date in readings[0]}) > 1:
            return None, True
        ordered = [dates for dates in readings if _is_ordered(dates)]
        if len(ordered) > 1:  # one format must give clearly the evenest steps
            least = min(map(_unevenness, ordered))
            ordered = [dates for dates in ordered if _unevenness(dates) <= 1.2 * least]
        return _as_array(ordered[0]) if len(ordered) == 1 else None, bool(ordered)
    numbers = [set(re.findall(_NUMBER, text)) for text in texts]
    if any(len(found) != 1 for found in numbers) or re.search(_DATE_WORD, texts[0].lower()):
        return None, True
    times = np.array([float(*found) for found in numbers])
    if (times <= 0).all() and (np.diff(times) < 0).all():  # the dash in t-1, t-2 is no sign
        times = np.abs(times)
    return times, _is_ordered(list(times))


def _as_array(dates: list[datetime]) -> np.ndarray | None:
    """Return dates by the local clock, and times of day as hours."""
    dates = [date.replace(tzinfo=None) for date in dates]
    if all(date.date() == _NO_DATE.date() for date in dates):
        return np.array([(date - _NO_DATE) / timedelta(hours=1) for date in dates])
    return None if dates[0].year == _NO_DATE.year else np.array(dates, "datetime64[us]")


@lru_cache(maxsize=32)
def axis_of(headings: Headings) -> Axis:
    """Find the commonest pattern. It is an axis if it has three headings, or most of them."""
    stems = [_stem(heading) for heading in headings]
    counts = Counter(stem for stem in stems if stem is not None)
    stem, count = max(counts.items(), key=lambda pair: pair[1], default=("", 0))
    if count < 3 and 2 * count <= len(headings):
        return Axis()
    # A bare stem is a step too, such as t after t-2 and t-1.
    pairs = zip(headings, stems, strict=True)
    steps = tuple(one for one, own in pairs if own == stem or (stem and one.lower() == stem))
    is_calendar = all(_CALENDAR.search(step.lower()) for step in steps)
    if is_calendar and steps[0].isdigit() and len(steps[0]) > 4:  # a date, or else a long id
        is_calendar = bool(date_readings(steps))
    return Axis(steps, stem, is_calendar, *_times(steps, is_calendar))


def check_order(name: str, headings: Headings, other: str, expected: Headings) -> None:
    """Refuse the same columns in another order, since they are matched by position."""
    if headings != expected and sorted(headings) == sorted(expected):
        pairs = zip(headings, expected, strict=True)
        found, wanted = next(pair for pair in pairs if pair[0] != pair[1])
        raise ValueError(
            f"{name} has the columns of {other} in another order: {found!r} stands in the "
            f"place of {wanted!r}. Select them in one order, as in frame[columns]. If the "
            "order is meant, pass arrays."
        )
