"""The time axis of a picture: the data's own dates or numbers, or else its steps."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.ticker import MaxNLocator

from .._boundary.headings import as_text, axis_of
from .._engine.collection import Collection
from ._text import AS_TYPED

_SECONDS_IN = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


class TimeAxis(NamedTuple):
    label: str = "time step"
    is_date: bool = False
    is_whole: bool = True  # whether a tick between two whole numbers would mean nothing

    def apply(self, ax: Axes) -> None:
        ax.set_xlabel(self.label, **AS_TYPED)
        if self.is_date:
            ax.xaxis_date()
            ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=8))
            ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        else:
            steps = [1, 2, 5, 10]
            ax.xaxis.set_major_locator(MaxNLocator("auto", integer=self.is_whole, steps=steps))


def _as_array(times: Any) -> np.ndarray:
    """Return numbers, durations or dates. Text and date objects are read as headings are."""
    array = np.asarray(times)
    if array.ndim == 1 and array.dtype.kind in "OUT":
        texts = as_text(array)
        axis = axis_of(texts)
        array = axis.times if axis.steps == texts and axis.times is not None else array
    if array.ndim != 1 or array.dtype.kind not in "iufmM" or np.isnan(array).any():
        raise ValueError(
            "time must hold a date, a duration or a number for each step, or a list of those "
            f"for each series; got {np.array2string(array, threshold=6)}."
        )
    return array


def _as_numbers(times: np.ndarray, label: str) -> tuple[np.ndarray, TimeAxis]:
    if times.dtype.kind == "M":
        return date2num(times), TimeAxis("", is_date=True)
    if times.dtype.kind == "m":
        seconds = times / np.timedelta64(1, "s")
        fitting = (unit for unit, size in _SECONDS_IN.items() if np.ptp(seconds) >= 2 * size)
        unit = next(fitting, "seconds")
        times, label = seconds / _SECONDS_IN[unit], f"{label} ({unit})"
    return times.astype(float), TimeAxis(label, is_whole=bool((times % 1 == 0).all()))


def _own_times(time: Any, lengths: np.ndarray) -> tuple[Collection, TimeAxis]:
    """Read each series' own times. Series that start apart are laid over each other."""
    each = [_as_array(one) for one in time]
    if len(each) != len(lengths) or (np.array([len(one) for one in each]) < lengths).any():
        raise ValueError(f"time must hold a time for each step of each of {len(lengths)} series.")
    start_together = all(one[0] == each[0][0] for one in each)
    each = [
        one[:n] if start_together else one[:n] - one[0]
        for one, n in zip(each, lengths, strict=True)
    ]
    numbers, axis = _as_numbers(
        np.concatenate(each), "time" if start_together else "time since start"
    )
    return Collection.end_to_end(numbers, lengths), axis


def read_time(time: Any, known: Any, name: Any, lengths: np.ndarray) -> tuple[Collection, TimeAxis]:
    """Return each series' times as numbers: the given ones, those `known` by `name`, or steps."""
    if isinstance(time, Iterable) and any(np.ndim(one) for one in time):
        return _own_times(time, lengths)
    longest = int(lengths.max())
    if time is not None:
        times, name = _as_array(time), getattr(time, "name", None)
    # Headings such as the hours 6 to 23 and then 0 to 5 cannot be an axis.
    elif known is not None and (known[1:] > known[:-1]).all():
        times = known
    else:
        times, name = np.arange(longest), None
    if len(times) < longest:
        raise ValueError(f"time has {len(times)} entries, but the longest series {longest} steps.")
    are_steps = times.dtype.kind in "iuf" and np.array_equal(times, np.arange(len(times)))
    numbers, axis = _as_numbers(times, str(name or ("time step" if are_steps else "time")))
    return Collection(numbers, np.zeros(len(lengths), np.int64), lengths), axis
