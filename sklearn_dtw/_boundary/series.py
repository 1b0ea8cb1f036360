"""Reading users' series: what is padding, what is a gap, and what is an error."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._engine.collection import Collection
from .arrays import as_floats
from .forms import Layout, pack
from .headings import check_order, headings_of
from .weighted_series import unwrap

FILL_FIRST = "Fill gaps first with DTWImputer, or use a clusterer with impute=True."

# Powers of ten between which costs keep their precision and sums of them stay finite.
_MAX_LOG_COST, _MIN_LOG_COST = 250, -300
# Differences this many powers of ten under the values' range must stay representable:
# all digits for small p, and some for any p.
_ALL_DIGITS, _FEWEST_DIGITS = 16, 4
_MAX_MAGNITUDE = 1e150


@dataclass(frozen=True)
class Input:
    layout: Layout
    series: Collection  # without padding
    gappy: np.ndarray  # the rows with gaps
    low: float
    high: float

    def __len__(self) -> int:
        return len(self.series)


def _row_of(step: Any, rows: Collection) -> int:
    return int(np.searchsorted(rows.starts, step, side="right")) - 1


def _without_padding(rows: Collection, empty_steps: np.ndarray) -> Collection:
    # Padding is a run of empty steps that ends where a row does.
    opens_run = empty_steps.copy()
    opens_run[1:] &= ~empty_steps[:-1]
    ends = rows.starts + rows.lengths
    padded = empty_steps[ends - 1]
    run_starts = np.flatnonzero(opens_run)
    ends[padded] = run_starts[np.searchsorted(run_starts, ends[padded]) - 1]
    return Collection(rows.values, rows.starts, ends - rows.starts)


def _warn_if_transposed(series: Collection, name: str) -> None:
    length, n_channels = series.lengths.max(), series.n_channels
    if n_channels >= max(16, 4 * length):
        warnings.warn(
            f"{name} has {length} time step(s) and {n_channels} channels. Axes go (series, "
            f"time, channel); for data in aeon's order, pass {name}.transpose(0, 2, 1), "
            "or x.T for each series.",
            UserWarning,
            stacklevel=4,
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

    A gap is an error with `gap_advice`, unless that is None.
    """
    layout = pack(unwrap(data)[0], name, first_row)
    series = rows = layout.rows
    low, high = rows.values.min(), rows.values.max()
    has_nan, gappy = math.isnan(high), np.empty(0, np.int64)
    if has_nan:
        low, high = (bound.reduce(rows.values, axis=None) for bound in (np.fmin, np.fmax))
    if math.isinf(low) or math.isinf(high):
        row = first_row + _row_of(np.isinf(rows.values).any(axis=1).argmax(), rows)
        raise ValueError(f"Row {row} of {name} contains infinity.")
    if has_nan:
        missing = np.isnan(rows.values)
        blank = np.logical_and.reduceat(missing, rows.starts)
        if blank.any():
            row, channel = np.argwhere(blank)[0]
            where = "" if blank[row].all() else f" in channel {channel}"
            raise ValueError(f"Row {first_row + row} of {name} has only NaN{where}: no value.")
        if trailing_nan == "auto":
            is_cube = layout.is_array and layout.has_channel_axis
            trailing_nan = "padding" if is_cube else "missing"
        if trailing_nan == "padding":
            series = _without_padding(rows, missing.all(axis=1))
        n_padding = (rows.lengths - series.lengths).sum() * rows.n_channels
        if np.count_nonzero(missing) > n_padding:
            gappy = series.with_gaps()
    if len(gappy) and gap_advice:
        row = first_row + gappy[0]
        raise ValueError(f"Row {row} of {name} has a gap (NaN inside the series). {gap_advice}")
    if p is not None:
        check_range(p, float(low), float(high))
    _warn_if_transposed(series, name)
    return Input(layout, series, gappy, float(low), float(high))


class Reader(NamedTuple):
    """An estimator's way to read blocks of rows, which can travel to other processes."""

    p: float
    trailing_nan: str
    gap_advice: str | None = None

    def __call__(self, block: Any, first_row: int = 0) -> Input:
        return read_series(block, first_row=first_row, **self._asdict())


def read_one(series: Any, name: str, p: float | None = None) -> Input:
    array = as_floats(series, name)
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} must be one series, of shape (length,) or (length, n_channels); "
            f"got shape {array.shape}."
        )
    return read_series([series if headings_of(series) else array], name, p=p)


def check_channels(name: str, count: int, other: str, expected: int) -> None:
    if count != expected:
        raise ValueError(f"{name} has {count} channel(s), but {other} has {expected}.")


def warn_if_one_series(name: str, data: Input, others: Collection) -> None:
    """Notice a series (length, 1), such as a mean, that is read as many of one step."""
    layout = data.layout
    is_column = layout.is_array and not layout.has_channel_axis and layout.rows.lengths[0] == 1
    if is_column and len(data) > 1 and others.lengths.max() > 1:
        warnings.warn(
            f"{name} has shape ({len(data)}, 1), which is read as {len(data)} series of one "
            f"step. If it is one series, pass [{name}]; if not, {name}[..., None].",
            UserWarning,
            stacklevel=4,
        )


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


def check_comparable(p: float, **inputs: Input) -> None:
    """Check that distances can be measured within and between the named inputs."""
    (first_name, first), *others = inputs.items()
    for name, other in others:
        check_channels(first_name, first.series.n_channels, name, other.series.n_channels)
        check_order(name, other.layout.headings, first_name, first.layout.headings)
        warn_if_one_series(name, other, first.series)
        warn_if_one_series(first_name, first, other.series)
    check_range(p, *(bound for one in inputs.values() for bound in (one.low, one.high)))
