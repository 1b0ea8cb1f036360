"""Two series and their warping path."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from .._api.distances import dtw_path
from .._boundary.series import read_one
from ._panels import get_panels
from ._text import add_legend, read_names, set_title
from ._views import choose_views

_MOST_LINKS = 150
# The space between the two series, as a share of the taller one's height.
_CLEARANCE = 0.3


def _lifted(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """Return the upper series, moved in each channel to lie just above the lower."""
    height = np.maximum(np.ptp(upper, axis=0), np.ptp(lower, axis=0))
    clearance = _CLEARANCE * np.where(height > 0, height, 1)
    return upper - upper.min(axis=0) + lower.max(axis=0) + clearance


def plot_alignment(
    x: Any,
    y: Any,
    *,
    p: float = 2,
    window: float | None = None,
    names: Any = ("x", "y"),
    trajectory: bool = False,
    channels: Any = None,
    channel_names: Any = None,
    ax: Any = None,
) -> np.ndarray:
    """Draw two series, with links between the steps that DTW matches.

    Against time, `x` is lifted above `y` to make room for the links, so the value axis
    has no ticks. Trajectories stay in place. A long path shows 150 evenly spaced links.

    Parameters
    ----------
    x, y : array-like of shape (length,) or (length, n_channels)
        The series, as for :func:`~sklearn_dtw.dtw_path`.
    p : float, default=2
        The power inside the distance, at least 1.
    window : int or float, default=None
        A Sakoe-Chiba radius, or a fraction of the longer series.
    names : pair of str, default=("x", "y")
        The series' names in the legend.
    trajectory : bool, default=False
        Whether to draw two channels against each other.
    channels : int or list of int, default=None
        The channels to draw, by default the first four. The path uses all channels.
    channel_names : list of str, default=None
        A name for each channel of the series.
    ax : Axes or array of Axes, default=None
        An Axes for each channel drawn. By default, a new figure.

    Returns
    -------
    ndarray of Axes, of shape (1, n_columns)
        A column for each channel drawn, or one for a trajectory.

    Examples
    --------
    >>> from sklearn_dtw.plot import plot_alignment
    >>> axes = plot_alignment([0, 0, 3, 0], [0, 1, 0], names=["late", "early"])
    >>> axes[0, 0].get_title()
    'DTW distance 2'
    """
    first = read_one(x, "x").series[0]
    second = read_one(y, "y").series[0]
    names = read_names("names", names, 2, "Series")
    views = choose_views(first.shape[1], trajectory, channels, channel_names)
    path, distance = dtw_path(first, second, p=p, window=window)
    path = path[np.linspace(0, len(path) - 1, min(len(path), _MOST_LINKS)).round().astype(int)]
    if not trajectory:
        first = _lifted(first, second)

    panels = get_panels(ax, 1, views)
    for panel, view in zip(panels[0], views, strict=True):
        ends = zip(view.points(first)[path[:, 0]], view.points(second)[path[:, 1]], strict=True)
        panel.add_collection(LineCollection(list(ends), colors="0.7", linewidths=0.6, zorder=1))
        lines = [view.draw_one(panel, first, color="C0"), view.draw_one(panel, second, color="C1")]
        if not trajectory:
            panel.set_yticks([])
    set_title(panels[0, 0], f"DTW distance {distance:.4g}")
    add_legend(panels[0, 0], lines, names)
    return panels
