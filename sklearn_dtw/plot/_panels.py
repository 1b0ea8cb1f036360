"""The grid of panels: a row for each item, such as a cluster, and a column for each view."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from ._views import View

# Width and height, in inches.
_TIME_PANEL = (4.0, 2.8)
_TRAJECTORY_PANEL = (3.2, 3.2)
_TITLE_HEIGHT = 0.5
_SMALLEST_FIGURE = (7.0, 4.0)


def _count_columns(n_items: int, n_views: int) -> int:
    if n_views > 1:
        return n_views
    # Items of a single panel wrap into a near square, and do not make one tall column.
    return n_items if n_items <= 3 else math.ceil(math.sqrt(n_items))


def _new_panels(n_items: int, views: list[View], same_scale: bool, extent: Any) -> np.ndarray:
    is_trajectory = views[0].is_trajectory
    n_columns = _count_columns(n_items, len(views))
    n_rows = math.ceil(n_items * len(views) / n_columns)
    width, height = _TRAJECTORY_PANEL if is_trajectory else _TIME_PANEL
    if is_trajectory and extent is not None and extent[views[0].channels].all():
        across, up = extent[views[0].channels]
        shape = np.sqrt(np.clip(across / up, 1 / 2, 3))
        width, height = width * shape, height / shape + _TITLE_HEIGHT
    size = np.array([width * n_columns, height * n_rows])
    size *= max(1, (_SMALLEST_FIGURE / size).min())
    figure = plt.figure(
        figsize=tuple(size), layout="compressed" if is_trajectory else "constrained"
    )
    panels = np.empty((n_items, len(views)), dtype=object)
    for place, (item, column) in enumerate(np.ndindex(panels.shape), 1):
        sharey = panels[0, column] if same_scale else None
        sharex = panels[0, column]
        panel = figure.add_subplot(n_rows, n_columns, place, sharex=sharex, sharey=sharey)
        panels[item, column] = panel
    return panels


def given_panels(ax: Any, n_items: int, n_views: int) -> np.ndarray:
    panels = np.array(ax, dtype=object)
    if not all(isinstance(one, Axes) for one in panels.flat):
        raise TypeError(f"ax must be a matplotlib Axes, or an array of them; got {ax!r}.")
    if panels.size != n_items * n_views:
        raise ValueError(
            f"This picture has {n_items} x {n_views} panels, but ax holds {panels.size} Axes. "
            "Pass an Axes for each panel, or ax=None; the channels argument picks the columns."
        )
    return panels.reshape(n_items, n_views)


def count_rows(ax: Any, views: list[View]) -> int:
    """Return how many items the given axes have room for."""
    return max(1, np.size(ax) // len(views))


def get_panels(
    ax: Any, n_items: int, views: list[View], same_scale: bool = False, extent: Any = None
) -> np.ndarray:
    """Return labelled axes (n_items, n_views): the given ones, or those of a new figure.

    New panels for trajectories take the shape of the `extent`, a range for each channel.
    """
    if ax is None:
        panels = _new_panels(n_items, views, same_scale, extent)
    else:
        panels = given_panels(ax, n_items, len(views))
    for (_, column), panel in np.ndenumerate(panels):
        views[column].label(panel)
    return panels
