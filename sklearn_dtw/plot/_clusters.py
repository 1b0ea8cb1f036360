"""Clusters with their centres."""

from collections.abc import Sized
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from sklearn.utils.validation import check_is_fitted

from .._boundary.parameters import check_count
from .._boundary.pipelines import last_step
from .._boundary.series import read_series
from ._panels import count_rows, get_panels
from ._sampling import describe_sample, sample_rows
from ._text import add_legend, read_names, set_title
from ._timing import lay_out_center
from ._views import View, choose_views

# A trajectory's centre with more points than this is drawn without a dot on each.
_MOST_DOTS = 25


def _reach_clusterer(estimator: Any, X: Any) -> tuple[Any, Any]:
    """Return the clusterer, and the series as it sees them."""
    check_is_fitted(estimator)
    estimator, X = last_step(estimator, X)
    if not (hasattr(estimator, "cluster_centers_") and hasattr(estimator, "predict")):
        raise TypeError(
            "estimator must be a clusterer with cluster_centers_ and predict, or a Pipeline that "
            f"ends in one; got {type(estimator).__name__}. Of a search, pass best_estimator_."
        )
    return estimator, X


def _distinct_colors(count: int) -> list[Any]:
    """Follow the style's colours if there are enough, for a legend must not repeat one."""
    if count <= len(rcParams["axes.prop_cycle"].by_key().get("color", [])):
        return [f"C{number}" for number in range(count)]
    return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)))


def _darker(color: Any) -> tuple[float, ...]:
    return tuple(0.7 * part for part in to_rgb(color))


def _opacity(members: Sized) -> float:
    """Fade the lines as they grow in number, so that their density shows."""
    return float(np.clip(12 / max(len(members), 1), 0.05, 0.7))


def _draw_center(ax: Axes, view: View, points: np.ndarray, color: Any) -> Line2D:
    has_dots = len(points) == 1 or (view.is_trajectory and len(points) <= _MOST_DOTS)
    (line,) = ax.plot(
        *points.T,
        color=color,
        linewidth=1.8,
        marker="o" if has_dots else "",
        markersize=4,
        path_effects=[withStroke(linewidth=3.2, foreground="white")],
        zorder=3,
    )
    if view.is_trajectory:  # otherwise a route and its reverse would look alike
        x, y = points[0]
        ax.scatter(x, y, s=50, marker="s", facecolor="white", edgecolor=color, zorder=4)
    return line


def plot_clusters(
    estimator: Any,
    X: Any,
    *,
    max_series: int = 50,
    cluster_names: Any = None,
    trajectory: bool = False,
    channels: Any = None,
    channel_names: Any = None,
    ax: Any = None,
) -> np.ndarray:
    """Draw each cluster's members, with its centre on top.

    A short centre, such as those of :class:`~sklearn_dtw.DTWKLMedian`, is drawn along its
    members' time axis: each point is a level over the steps that it typically matches.

    Parameters
    ----------
    estimator : clusterer or Pipeline
        A fitted estimator with ``cluster_centers_`` and ``predict``, or a Pipeline that
        ends in one. The series are drawn as they reach the clusterer.
    X : array or list of series
        The series to assign and draw. They need not be the training series.
    max_series : int, default=50
        The most members to draw for each cluster. Every call draws the same sample.
    cluster_names : list of str, default=None
        A name for each cluster.
    trajectory : bool, default=False
        Whether to draw two channels against each other. A square marks a centre's start.
    channels : int or list of int, default=None
        The channels to draw. By default, the first four.
    channel_names : list of str, default=None
        A name for each channel of the series.
    ax : Axes or array of Axes, default=None
        An Axes for each cluster and channel, or one for each channel, which all clusters
        then share. By default, a new figure.

    Returns
    -------
    ndarray of Axes, of shape (n_clusters, n_columns)
        A column for each channel drawn, or one for a trajectory. There is a single row
        if the clusters share their axes.

    Examples
    --------
    >>> from sklearn_dtw import DTWKMeans
    >>> from sklearn_dtw.datasets import make_peaks
    >>> from sklearn_dtw.plot import plot_clusters
    >>> X, _ = make_peaks(40, random_state=0)
    >>> axes = plot_clusters(DTWKMeans(2, random_state=0).fit(X), X)
    >>> axes[0, 0].get_title()
    'Cluster 0: 20 series'
    """
    limit = check_count("max_series", max_series)
    clusterer, X = _reach_clusterer(estimator, X)
    trailing_nan = getattr(clusterer, "trailing_nan", "padding")
    series = read_series(X, trailing_nan=trailing_nan, gap_advice=None).series
    centers = read_series(clusterer.cluster_centers_, "cluster_centers_").series
    names = read_names("cluster_names", cluster_names, len(centers), "Cluster")
    views = choose_views(series.n_channels, trajectory, channels, channel_names)
    labels = np.asarray(clusterer.predict(X))

    is_overlaid = ax is not None and count_rows(ax, views) == 1 and len(centers) > 1
    panels = get_panels(ax, 1 if is_overlaid else len(centers), views, same_scale=True)
    colors = _distinct_colors(len(centers))
    lines, titles = [], []
    for number, (center, color) in enumerate(zip(centers, colors, strict=True)):
        rows = np.flatnonzero(labels == number)
        members = series.take(sample_rows(rows, limit))
        times = None
        if len(members) and not trajectory:
            center, times = lay_out_center(center, members, getattr(clusterer, "p", 2))
        center_color = _darker(color) if is_overlaid else "black"
        for panel, view in zip(panels[0 if is_overlaid else number], views, strict=True):
            view.draw_many(panel, members, colors=[color], linewidths=0.8, alpha=_opacity(members))
            line = _draw_center(panel, view, view.points(center, times), center_color)
        lines.append(line)
        titles.append(f"{names[number]}: {describe_sample(len(members), len(rows))}")
    if is_overlaid:
        add_legend(panels[0, 0], lines, titles)
    else:
        for panel, title in zip(panels[:, 0], titles, strict=True):
            set_title(panel, title)
    return panels
