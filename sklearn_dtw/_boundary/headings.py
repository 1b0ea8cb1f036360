"""Reading the labels along one side of a table: whether they form an axis, and of what."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from dateutil import parser

Headings = tuple[str, ...]

_DATE_NAMES = parser.parserinfo.MONTHS + parser.parserinfo.WEEKDAYS
_DATE_WORD = rf"(?<![a-z])({'|'.join(sum(_DATE_NAMES, ())).lower()})(?![a-z])|(?<=\d) ?[ap]m\b"
_NUMBER = r"(?:(?<![\w.])-)?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_YEAR = r"(?<![\d.])(18|19|20)\d\d(\d\d){0,5}(?!\d)"  # also at the head of 20240131
_CALENDAR = re.compile(rf"{_DATE_WORD}|{_YEAR}|\d:\d\d|\d/\d|\d[-.]\d+[-.]\d")
_PART_OF_NUMBER = re.compile(rf"{_DATE_WORD}|(?<=\d)(st|nd|rd|th|e[-+]\d+)\b")
# What scikit-learn and the simplifier call the steps of series that came without headings.
_GENERATED_STEMS = "x", "dtwsimplifier"
# Stands in for the parts that a date leaves out. It is a Monday in a leap year.
_NO_DATE = datetime(1624, 1, 1)


class Axis(NamedTuple):
    """The headings that follow one pattern, such as h0 to h23, or dates."""

    steps: Headings = ()
    stem: str = ""  # their letters, without the numbers
    is_calendar: bool = False  # whether they are dates, times or years
    times: np.ndarray | None = None  # their numbers or dates
    is_ordered: bool = True

    @property
    def counts_steps(self) -> bool:
        """Tell whether the numbers are 0, 1, 2 and so on, or the same from 1."""
        if self.is_calendar or self.times is None:
            return False
        return self.times[0] in (0, 1) and bool((np.diff(self.times) == 1).all())

    @property
    def is_generated(self) -> bool:
        return self.stem in _GENERATED_STEMS and self.steps[0] == f"{self.stem}0"

    @property
    def trailing_nan(self) -> str:
        """Say what NaN at the end of a row is under these headings."""
        if self.is_calendar:
            return "missing"
        is_position = self.counts_steps and self.stem in ("", "column")  # the latter in polars
        return "padding" if is_position or self.is_generated else "unclear"


def as_text(labels: Iterable[Any]) -> Headings:
    return tuple(" ".join(map(str, one)) if type(one) is tuple else str(one) for one in labels)


def _stem(heading: str) -> str | None:
    """Return the letters around a heading's numbers, or None if it has no number."""
    heading = _PART_OF_NUMBER.sub("0", heading.lower())
    return re.sub(r"[\W\d_]", "", heading) if re.search(r"\d", heading) else None


def _is_ordered(times: list[Any]) -> bool:
    """Allow either direction, and one wrap, as in the hours 6 to 23 and then 0 to 5."""
    n_falls = sum(later < earlier for earlier, later in pairwise([*times, times[0]]))
    return n_falls <= 1 or n_falls == len(times) - 1


def _date_readings(texts: list[str]) -> list[list[datetime]]:
    """Return each way to read the texts as dates: 1/2/20 has two."""
    with suppress(ValueError):
        return [[datetime.fromisoformat(text) for text in texts]]
    readings: list[list[datetime]] = []
    for day_first in False, True:
        with suppress(ValueError, OverflowError):
            dates = [parser.parse(t, default=_NO_DATE, dayfirst=day_first) for t in texts]
            readings += [dates] * (dates not in readings)
    return readings


def _times(steps: Headings, is_calendar: bool) -> tuple[np.ndarray | None, bool]:
    """Return the steps' numbers or dates, if those are certain, and whether they are in order."""
    prefix = "".join(re.findall(r"^\D*[ _]", steps[0]))  # as in sales_2024-01
    prefix = prefix if all(step.startswith(prefix) for step in steps) else ""
    texts = [step.removeprefix(prefix).lower() for step in steps]
    numbers = [re.findall(_NUMBER, text) for text in texts]
    if is_calendar and not all(re.fullmatch(r"[xy]?\d{4,6}(\.0)?", text) for text in texts):
        readings = _date_readings([text.upper() for text in texts])
        with suppress(TypeError):  # only some have a time zone
            ordered = [dates for dates in readings if _is_ordered(dates)]
            return _as_array(ordered[0]) if len(ordered) == 1 else None, bool(
                ordered or not readings
            )
    elif all(len(found) == 1 for found in numbers):
        times = [float(found[0]) for found in numbers]
        return np.array(times), _is_ordered(times)
    return None, True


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
