"""What one panel shows of a series: a channel against time, or against another channel."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from .._api.report.clustered import Clustered
from .._boundary.parameters import check_flag
from .._engine.collection import Collection
from ._text import AS_TYPED, read_names
from ._time import TimeAxis, read_time

_MOST_DEFAULT_CHANNELS = 4
_STEPS = TimeAxis()


def _isolated(points: np.ndarray) -> np.ndarray:
    """Return the points with no neighbour, through which a line draws nothing."""
    known = np.pad(~np.isnan(points).any(axis=1), 1)
    return points[known[1:-1] & ~known[:-2] & ~known[2:]]


@dataclass(frozen=True)
class View:
    channels: list[int]  # one against time, or the two of a trajectory
    x_axis: TimeAxis | str  # of a trajectory, just its label
    y_label: str

    @property
    def is_trajectory(self) -> bool:
        return len(self.channels) == 2

    def points(self, series: np.ndarray, times: np.ndarray | None = None) -> np.ndarray:
        """Return the (x, y) of each step."""
        values = series[:, self.channels]
        if self.is_trajectory:
            return values
        return np.column_stack([np.arange(len(series)) if times is None else times, values])

    def label(self, ax: Axes) -> None:
        ax.set_ylabel(self.y_label, **AS_TYPED)
        if isinstance(self.x_axis, TimeAxis):
            self.x_axis.apply(ax)
        else:
            ax.set_xlabel(self.x_axis, **AS_TYPED)
            ax.set_aspect("equal")

    def draw_one(self, ax: Axes, series: np.ndarray, times: Any = None, **style: Any) -> Line2D:
        points = self.points(series, times)
        (line,) = ax.plot(*points.T, **style)
        if len(dots := _isolated(points)):
            x, y = dots.T
            ax.scatter(x, y, s=9, color=line.get_color(), zorder=line.get_zorder())
        return line

    def draw_many(
        self, ax: Axes, series: Iterable[np.ndarray], times: Any = None, **style: Any
    ) -> None:
        curves = list(map(self.points, series, repeat(None) if times is None else times))
        lines = LineCollection(curves, **style)
        ax.add_collection(lines)
        ax.autoscale_view()
        dots = [_isolated(curve) for curve in curves]
        counts = [len(some) for some in dots]
        if any(counts):
            colors = np.broadcast_to(lines.get_edgecolor(), (len(curves), 4))
            x, y = np.concatenate(dots).T
            ax.scatter(x, y, s=4, color=np.repeat(colors, counts, axis=0))


def _read_channels(channels: Any, n_channels: int) -> list[int]:
    chosen = np.atleast_1d(channels)
    is_index_list = chosen.ndim == 1 and chosen.dtype.kind in "iu" and chosen.size > 0
    if not is_index_list or chosen.min() < 0 or chosen.max() >= n_channels:
        raise ValueError(f"channels must be integers from 0 to {n_channels - 1}; got {channels!r}.")
    return chosen.tolist()


def choose_views(
    n_channels: int, trajectory: Any, channels: Any, names: Any, time: TimeAxis = _STEPS
) -> list[View]:
    """Check the arguments that all the plots share, and return a view for each panel."""
    if names is None and n_channels == 1:
        names = ["value"]
    names = read_names("channel_names", names, n_channels, "channel")
    chosen = list(range(n_channels)) if channels is None else _read_channels(channels, n_channels)
    if check_flag("trajectory", trajectory):
        if len(chosen) != 2:
            raise ValueError(
                f"trajectory=True needs two channels, but got {len(chosen)}. "
                "Of more than two, pick a pair, as in channels=[0, 1]."
            )
        return [View(chosen, names[chosen[0]], names[chosen[1]])]
    if channels is None:
        chosen = chosen[:_MOST_DEFAULT_CHANNELS]
    return [View([channel], time, names[channel]) for channel in chosen]


def read_drawing(
    found: Clustered, X: Any, scaled: bool, time: Any, trajectory: Any, channels: Any, names: Any
) -> tuple[Collection, Collection, list[View]]:
    """Return the series to draw, their times and the views, with what the input says of them."""
    given, headings = found.given, found.given.layout.headings
    series = found.series if scaled else given.series
    # A step such as DTWSimplifier leaves the input's times behind.
    keeps_steps = series.lengths.max() == given.series.lengths.max()
    time_name = getattr(getattr(X, "columns", None), "name", None)
    times, axis = read_time(time, given.times if keeps_steps else None, time_name, series.lengths)
    if names is None and not given.layout.is_array and len(headings) == series.n_channels:
        names = headings
    return series, times, choose_views(series.n_channels, trajectory, channels, names, axis)
