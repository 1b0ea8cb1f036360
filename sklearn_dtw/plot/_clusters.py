"""Clusters with their centres."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from sklearn.utils.validation import check_is_fitted

from .._boundary.parameters import check_count
from .._boundary.pipelines import last_step
from .._boundary.series import read_series
from .._engine.collection import Collection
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


def _darker(color: str) -> tuple[float, ...]:
    return tuple(0.7 * part for part in to_rgb(color))


def _draw_center(ax: Axes, view: View, points: np.ndarray, color: Any) -> Line2D:
    has_dots = len(points) <= (_MOST_DOTS if view.is_trajectory else 1)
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


def _draw_cluster(
    panels: np.ndarray,
    views: list[View],
    members: Collection,
    center: tuple[np.ndarray, np.ndarray | None],
    colors: tuple[Any, Any],
) -> Line2D:
    alpha = float(np.clip(12 / max(len(members), 1), 0.05, 0.7))
    for panel, view in zip(panels, views, strict=True):
        view.draw_many(panel, members, colors=colors[0], linewidths=0.8, alpha=alpha)
        line = _draw_center(panel, view, view.points(*center), colors[1])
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

    is_overlaid = ax is not None and count_rows(ax, views) == 1 < len(centers)
    panels = get_panels(ax, 1 if is_overlaid else len(centers), views, same_scale=True)
    lines, titles = [], []
    for number, center in enumerate(centers):
        rows = np.flatnonzero(labels == number)
        members, times = series.take(sample_rows(rows, limit)), None
        if len(members) and not trajectory:
            center, times = lay_out_center(center, members, getattr(clusterer, "p", 2))
        row, color = panels[0 if is_overlaid else number], f"C{number}"
        colors = color, _darker(color) if is_overlaid else "black"
        lines.append(_draw_cluster(row, views, members, (center, times), colors))
        titles.append(f"{names[number]}: {describe_sample(len(members), len(rows))}")
    if is_overlaid:
        add_legend(panels[0, 0], lines, titles)
    else:
        for panel, title in zip(panels[:, 0], titles, strict=True):
            set_title(panel, title)
    return panels
