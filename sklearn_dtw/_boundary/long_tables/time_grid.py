"""Finding the regular grid on which the series of a long table were sampled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._warnings import warn
from .entries import Key
from .rows import Rows
from .time_units import advanced, read_step, round_to_unit, spacings, with_digits_as_dates

if TYPE_CHECKING:
    import pandas as pd

# Share of a step by which a rounded or jittered spacing may miss the grid.
STEP_TOLERANCE = 0.1
# Bounds the memory of the filled series, and rejects grids that fit by accident.
MAX_STEPS_PER_ROW = 10
# A given step, or a shared start, may add at most so many empty steps: 800 MB a channel.
MAX_EMPTY_STEPS = 10**8
# Starts clearly differ from this share of the usual length on, and by over two steps.
LATE_SHARE, LATE_STEPS = 0.1, 2
# Numbers up to this are years or plain counts, and never codes.
LAST_YEAR = 2100


class Grid(NamedTuple):
    """Where the sorted rows lie in one array of all series, which has room for the gaps."""

    positions: np.ndarray
    starts: np.ndarray  # of the series in that array
    times: pd.Index  # those that the rows' codes stand for
    unit: str
    step: float

    def all_times(self, rows: Rows) -> pd.Index:
        """Return the time of every step. A gap's is counted from the last time before it."""
        steps = np.arange(self.positions[-1] + 1)
        codes = np.full(len(steps), -1)
        codes[self.starts] = 0  # a leading gap begins at the table's first time
        codes[self.positions] = rows.time_codes
        known = np.maximum.accumulate(np.where(codes >= 0, steps, 0))
        gaps, times = np.flatnonzero(known < steps), self.times
        if len(gaps):
            amounts = (gaps - known[gaps]) * self.step
            times = times.append(advanced(times[codes[known[gaps]]], amounts, self.unit))
            codes[gaps] = len(self.times) + np.arange(len(gaps))
        return times[codes]


class _Moves(NamedTuple):
    """The ways to each row: from the row before it or, with a shared start, from the first time."""

    key: Key
    rows: Rows
    targets: np.ndarray  # the rows that are reached; those that begin a series come last
    earlier: np.ndarray
    later: np.ndarray
    n_inside: int  # how many are within a series

    def describe(self, move: Any) -> str:
        (id,) = self.rows.ids[[self.rows.series_of(self.targets[move])]].tolist()
        first, second = self.key.distinct[[self.earlier[move], self.later[move]]]
        return f"{first} to {second} (series {id!r})"


def _moves(key: Key, rows: Rows, is_shared: bool) -> _Moves:
    inside = np.delete(np.arange(len(rows.order)), rows.starts)
    late = rows.starts[(rows.time_codes[rows.starts] > 0) & is_shared]
    targets = np.append(inside, late)
    earlier = np.append(rows.time_codes[inside - 1], np.zeros_like(late))
    return _Moves(key, rows, targets, earlier, rows.time_codes[targets], len(inside))


def find_grid(key: Key, rows: Rows, start: str | None, step: Any) -> Grid:
    """Place the rows on the given step, or else on the one that they suggest."""
    times, step = with_digits_as_dates(key.distinct, step)
    sizes = {} if step is None else read_step(step, times)
    moves, unit, size = _moves(key, rows, start == "shared"), "own", 1.0
    advances = np.ones(len(rows.order), dtype=np.intp)
    if len(moves.targets) and (found := _count_steps(times, moves, sizes)):
        unit, size, advances[moves.targets] = found
        advances[moves.targets[moves.n_inside :]] += 1  # past the end of the series before
        if start is None:
            _warn_of_late_starts(key, rows, advances)
    positions = np.cumsum(advances) - 1
    return Grid(positions, np.append(0, positions[rows.starts[1:] - 1] + 1), times, unit, size)


def _count_steps(times: pd.Index, moves: _Moves, sizes: dict[str, float]) -> Any:
    """Return the unit, the step, and the steps in each move; or None if there is no grid."""
    spans, size = np.ones(1), None
    for unit, spans in spacings(times, (moves.earlier, moves.later), sizes):
        size = sizes.get(unit) if sizes else _usual_step(spans[: moves.n_inside or None])
        if size and (steps := round_to_unit(spans, size, STEP_TOLERANCE * size)) is not None:
            if not sizes and steps.max() > 1:
                _refuse_stretching(times, moves, steps, size)
            if steps.sum() - len(steps) > max(MAX_EMPTY_STEPS, MAX_STEPS_PER_ROW * len(steps)):
                raise ValueError(
                    f"The series would have {steps.sum():.3g} steps, nearly all empty, as from "
                    f"{moves.describe(steps.argmax())}. Pass a longer step, or start='own'."
                )
            return unit, size, steps
    mend = "Round or resample the times to one step, and pass that as step."
    if sizes:
        misses = np.abs(spans / size - np.rint(spans / size).clip(1)) if size else -spans
        raise ValueError(
            f"The times in column {moves.key.label!r} do not fit step, as from "
            f"{moves.describe(misses.argmax())}. {mend}"
        )
    found = (
        f"The times in column {moves.key.label!r} are irregular, or too sparse on their grid: the "
        f"shortest spacing is {moves.describe(spans.argmin())}, and the longest "
        f"{moves.describe(spans.argmax())}."
    )
    if moves.n_inside < len(moves.targets):
        raise ValueError(f"{found} So start='shared' finds no calendar. {mend}")
    warn(
        f"{found} So each series is its rows in time order, and missing steps are not marked as "
        f"gaps. {mend} If only the order matters, sort the rows and pass time=None."
    )
    return None


def _usual_step(spacings: np.ndarray) -> float | None:
    """Return the smallest spacing, if that can be the step of them all."""
    is_single_step = spacings < 1.5 * spacings.min()
    # A few stray readings must not impose their finer step on every series.
    if np.count_nonzero(is_single_step) * MAX_STEPS_PER_ROW < len(spacings):
        return None
    # Averaging cancels rounding errors, which a long gap would multiply.
    step = spacings.mean(where=is_single_step)
    return None if spacings.mean() > MAX_STEPS_PER_ROW * step else step


def _refuse_stretching(times: pd.Index, moves: _Moves, steps: np.ndarray, size: float) -> None:
    """Refuse gaps that come from a flaw in the times rather than from missed readings."""
    rows, lengths, label = moves.rows, moves.rows.lengths, moves.key.label
    way_out = "If the gaps are real, pass the step as step."
    # More steps than any series has rows are empty in the whole table, and few rows lie beyond.
    is_far = steps - (moves.later - moves.earlier) > max(lengths.max(), MAX_STEPS_PER_ROW)
    for move in np.flatnonzero(is_far):
        series = rows.series_of(row := moves.targets[move])
        n_before = row - rows.starts[series]
        if min(n_before, lengths[series] - n_before) <= max(lengths[series] // 10, 1):
            raise ValueError(
                f"Column {label!r} jumps from {moves.describe(move)}, which would add "
                f"{steps[move] - 1:.0f} empty steps. Correct or drop a stray time. {way_out}"
            )
    # The last digits of a code such as 202252 never come near 99, but start again from 1.
    for base in (10, 100, 1000) if times.dtype.kind in "iuf" and size == 1 else ():
        numbers = times.to_numpy(np.float64)
        wraps, tails = np.flatnonzero(np.diff(numbers // base)), numbers % base
        is_code = numbers[-1] > LAST_YEAR and tails.max() <= 0.6 * base <= 1.5 * steps.max()
        if is_code and len(wraps) and tails[wraps + 1].max() <= base / 10:
            raise ValueError(
                f"Column {label!r} leaps from {times[wraps[0]]} to {times[wraps[0] + 1]}, as a "
                "code for a week, quarter or day of the year does. Convert it to dates, as with "
                f"pandas.to_datetime(codes.astype(str) + '1', format='%G%V%u'). {way_out}"
            )
    # Most series keep to a longer step of their own.
    firsts, counts = (rows.starts - np.arange(len(lengths)))[lengths > 1], lengths[lengths > 1] - 1
    inside = steps[: moves.n_inside]
    least, total = np.minimum.reduceat(inside, firsts), np.add.reduceat(inside, firsts)
    is_coarser = (least > 1) & (total < 1.5 * least * counts) & (counts > 3)
    if is_coarser.any() and 2 * is_coarser.sum() >= len(counts):
        raise ValueError(
            f"Column {label!r} has a step from {moves.describe(inside.argmin())}, but a longer "
            f"one from {moves.describe(firsts[is_coarser][0])} and in most series, which would "
            f"be full of gaps. Resample all series to one step. {way_out}"
        )


def _warn_of_late_starts(key: Key, rows: Rows, advances: np.ndarray) -> None:
    """Notice series that share a calendar, but whose first steps stand for different times."""
    first, last = rows.time_codes[rows.starts], rows.time_codes[rows.starts + rows.lengths - 1]
    # Most series must cover one time. If any time is so covered, one of the starts is.
    starts, ends = np.sort(first), np.sort(last)
    coverage = np.searchsorted(starts, starts, "right") - np.searchsorted(ends, starts)
    if 2 * coverage.max() <= len(first):
        return
    common = starts[len(starts) - 1 - coverage[::-1].argmax()]
    covering = np.flatnonzero((first <= common) & (common <= last))
    early, late = covering[first[covering].argmin()], covering[first[covering].argmax()]
    span = slice(rows.starts[early], rows.starts[early] + rows.lengths[early])
    delay = advances[span][1:][rows.time_codes[span][1:] <= first[late]].sum()
    if delay > max(LATE_STEPS, LATE_SHARE * np.median(np.add.reduceat(advances, rows.starts))):
        one, other = rows.ids[[early, late]].tolist()
        warn(
            f"The series overlap in time, but {one!r} starts at {key.distinct[first[early]]} and "
            f"{other!r} at {key.distinct[first[late]]}, and both become step 0. Pass "
            "start='shared' to keep one calendar, or start='own' if that is meant."
        )
