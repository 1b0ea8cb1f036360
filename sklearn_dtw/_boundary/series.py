"""Reading users' series: what is padding, what is a gap, and what is an error."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._engine.collection import Collection
from .._warnings import warn
from .arrays import as_floats
from .forms import TRANSPOSE, Layout, pack
from .headings import axis_of, check_order
from .tables import labels_of
from .weighted_series import without_weights

FILL_FIRST = "Fill gaps first with DTWImputer, or use a clusterer with impute=True."

# Powers of ten between which costs keep their precision and sums of them stay finite.
_MAX_LOG_COST, _MIN_LOG_COST = 250, -300
# Differences this many powers of ten under the values' range must stay representable:
# all digits for small p, and some for any p.
_ALL_DIGITS, _FEWEST_DIGITS = 16, 4
_MAX_MAGNITUDE = 1e150
# From so many on, a short series' channels, or a narrow table's rows, are likelier to be steps.
_MANY_CHANNELS, _MANY_SHORT_ROWS = 10, 16
# Speed only: so many values stay in the cache from one pass over them to the next.
_CACHED_VALUES = 2**16


@dataclass(frozen=True)
class Input:
    layout: Layout
    series: Collection  # without padding
    gappy: np.ndarray  # the rows with gaps
    low: float
    high: float

    def __len__(self) -> int:
        return len(self.series)

    @property
    def ids(self) -> Any:
        """Each row's id, as a pandas index or a list of keys; None if the input has none."""
        return self.layout.ids

    @property
    def times(self) -> np.ndarray | None:
        """Each step's date (datetime64) or number (float); None if the input has none."""
        return None if self.layout.times is None else self.layout.times.copy()


def _row_of(step: Any, rows: Collection) -> int:
    return int(np.searchsorted(rows.starts, step, side="right")) - 1


def _without_padding(rows: Collection, missing: np.ndarray) -> Collection:
    ends = rows.starts + rows.lengths
    if not (padded := missing[ends - 1].all(axis=1)).any():
        return rows
    # Padding is a run of empty steps that ends where a row does.
    is_empty: Any = missing.all(axis=1)
    run_starts = 1 + np.flatnonzero(is_empty[1:] > is_empty[:-1])
    ends[padded] = run_starts[np.searchsorted(run_starts, ends[padded]) - 1]
    return Collection(rows.values, rows.starts, ends - rows.starts)


def _bounds(values: np.ndarray) -> tuple[float, float, bool]:
    """Return the least and the greatest number, and whether there is a NaN."""
    low, high, has_nan, flat = math.inf, -math.inf, False, values.ravel()
    for first in range(0, len(flat), _CACHED_VALUES):
        part = flat[first : first + _CACHED_VALUES]
        if math.isnan(least := part.min()):
            least, has_nan = np.fmin.reduce(part), True
        # With NaN in second place, `min` and `max` keep the first.
        low, high = min(low, least), max(high, np.fmax.reduce(part))
    return float(low), float(high), has_nan


def _warn_of_axes(layout: Layout, series: Collection, name: str) -> None:
    length, n_channels = series.lengths.max(), series.n_channels
    if n_channels >= max(_MANY_CHANNELS, 4 * length):
        found = f"{name} has {length} time step(s) and {n_channels} channels."
        warn(f"{found} {TRANSPOSE.format(name)}")
    elif len(series) >= _MANY_SHORT_ROWS:
        # Two or three columns with names that form no axis are likelier to be channels.
        is_named = layout.headings and not axis_of(layout.headings).steps
        _warn_if_narrow(name, layout, 3 if is_named else 1)


def _warn_if_narrow(name: str, layout: Layout, most_steps: int) -> None:
    n, width = len(layout.rows), layout.rows.lengths[0]
    if layout.is_array and not layout.has_channel_axis and n > 1 and width <= most_steps:
        steps = "one step" if width == 1 else f"{width} steps"
        warn(
            f"{name} has shape ({n}, {width}), which is read as {n} series of {steps}. If it is "
            f"one series, pass [{name}]; if it is a long table, use series_from_frame; if neither, "
            f"pass numpy.asarray({name})[..., None]."
        )


def read_series(
    data: Any,
    name: str = "X",
    *,
    p: float | None = None,
    trailing_nan: str = "padding",
    gap_advice: str | None = FILL_FIRST,
    first_row: int = 0,
) -> Input:
    """Check and pack series, whose costs must fit float64 if `p` is given.

    A gap is an error with `gap_advice`, unless that is None. NaN at the end of a row is
    "padding" or "missing". Under "auto" the headings decide, and under "by_form" they
    do so only for a 3-D array or a simplified table: in any other form it is missing.

    A caller that uses a coreset's weights, or passes them on, must `unwrap` them first.
    """
    layout = pack(without_weights(data), name, first_row)
    series = rows = layout.rows
    (low, high, has_nan), gappy = _bounds(rows.values), np.empty(0, np.int64)
    if low == -math.inf or high == math.inf:
        row = first_row + _row_of(np.isinf(rows.values).any(axis=1).argmax(), rows)
        raise ValueError(f"Row {row} of {name} contains infinity.")
    if has_nan:
        missing = np.isnan(rows.values)
        blank = np.logical_and.reduceat(missing, rows.starts)
        if blank.any():
            row, channel = np.argwhere(blank)[0]
            where = "" if blank[row].all() else f" in channel {channel}"
            raise ValueError(f"Row {first_row + row} of {name} has only NaN{where}: no value.")
        if trailing_nan == "by_form":
            is_cube = layout.is_array and layout.has_channel_axis
            is_known = is_cube or layout.trailing_nan == "no gaps"
            trailing_nan = layout.trailing_nan if is_known else "missing"
        elif trailing_nan == "auto":
            trailing_nan = layout.trailing_nan
        if trailing_nan != "missing":
            series = _without_padding(rows, missing)
        if trailing_nan == "unclear" and (is_short := series.lengths < rows.lengths).any():
            warn(
                f"Row {first_row + is_short.argmax()} of {name} ends in NaN, which is read as "
                "padding: the series ends early. If its last readings are missing, set "
                "trailing_nan='missing'; if not, trailing_nan='padding'."
            )
        n_padding = (rows.lengths - series.lengths).sum() * rows.n_channels
        if np.count_nonzero(missing) > n_padding:
            gappy = series.with_gaps()
    if len(gappy) and gap_advice:
        row = first_row + gappy[0]
        raise ValueError(f"Row {row} of {name} has a gap (NaN inside the series). {gap_advice}")
    if p is not None:
        check_range(p, low, high)
    _warn_of_axes(layout, series, name)
    return Input(layout, series, gappy, low, high)


class Reader(NamedTuple):
    """An estimator's way to read chunks of rows, which can travel to other processes."""

    p: float
    trailing_nan: str
    gap_advice: str | None = None

    def __call__(self, chunk: Any, first_row: int = 0) -> Input:
        return read_series(chunk, first_row=first_row, **self._asdict())


def read_one(series: Any, name: str, p: float | None = None) -> Input:
    array = as_floats(series, name)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} must be one series, of shape (length,) or (length, n_channels); "
            f"got shape {array.shape}."
        )
    return read_series([series if labels_of(series) else array], name, p=p)


def check_channels(name: str, count: int, other: str, expected: int) -> None:
    if count != expected:
        hint = f"A single series (length, n_channels) goes in as [{name}]. " * (count == 1)
        raise ValueError(
            f"{name} has {count} channel(s), but {other} has {expected}. "
            f"{hint}{TRANSPOSE.format(name)}"
        )


def warn_if_one_series(name: str, data: Input, others: Collection) -> None:
    """Notice a series (length, 1), such as a mean, that is read as many of one step."""
    if len(data) < _MANY_SHORT_ROWS and others.lengths.max() > 1:  # more had it when read
        _warn_if_narrow(name, data.layout, 1)


def check_range(p: float, *bounds: float) -> None:
    """Refuse values whose differences to the power p overflow or vanish in float64."""
    low, high, power = min(bounds), max(bounds), max(p, 2)
    log_range = math.log10(high - low) if high > low else None
    digits = max(2 * _ALL_DIGITS / power, _FEWEST_DIGITS)
    if max(-low, high) > _MAX_MAGNITUDE or (log_range or 0) * power > _MAX_LOG_COST:
        problem = "large: their differences would overflow"
    elif log_range is not None and (log_range - digits) * power < _MIN_LOG_COST:
        problem = "close together: their differences would underflow"
    else:
        return
    raise ValueError(
        f"Values from {low:g} to {high:g} are too {problem} when raised to the power "
        f"{power:g}. Rescale the data, as SeriesScaler does, and keep p under 70."
    )


def check_alike(**inputs: Input) -> list[float]:
    """Check that the named inputs have the same channels; return the bounds of their values."""
    (first_name, first), *others = inputs.items()
    for name, other in others:
        check_channels(first_name, first.series.n_channels, name, other.series.n_channels)
        check_order(name, other.layout.headings, first_name, first.layout.headings)
        warn_if_one_series(name, other, first.series)
        warn_if_one_series(first_name, first, other.series)
    return [bound for one in inputs.values() for bound in (one.low, one.high)]


def check_comparable(p: float, **inputs: Input) -> None:
    """Check that distances can be measured within and between the named inputs."""
    check_range(p, *check_alike(**inputs))
