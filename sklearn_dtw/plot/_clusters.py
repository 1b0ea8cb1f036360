"""Clusters with their profiles or centres."""

from collections.abc import Sized
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from .._algorithms.report.profile import Profile
from .._api.report.clustered import Clustered, from_labels, from_model, is_model
from .._api.report.profile import check_quantiles
from .._boundary.parameters import check_choice, check_count, check_flag
from .._engine.collection import Collection
from ._colors import darker, distinct_colors
from ._panels import count_rows, get_panels
from ._sampling import describe_sample, sample_rows
from ._scales import extent_of, suit_one_scale, zoom_to_profiles
from ._text import add_legend, name_ids, read_names, set_title
from ._timing import lay_out_center
from ._views import View, read_drawing

# A trajectory's centre with more points than this is drawn without a dot on each.
_MOST_DOTS = 25
_BAND_OPACITY = 0.3


class _Cluster(NamedTuple):
    """What is drawn of one cluster. One without members has no profile."""

    size: int
    members: Collection
    member_times: Collection
    profile: Profile | None
    times: np.ndarray  # of the profile
    center: np.ndarray | None
    center_times: np.ndarray


def _check_curve(curve: Any, found: Clustered, scaled: bool) -> str:
    if check_choice("curve", curve, "profile", "center", "both") == "profile":
        return curve
    if not hasattr(found.clusterer, "cluster_centers_"):
        raise ValueError(f"curve={curve!r} needs a model with cluster_centers_.")
    if not scaled and found.series is not found.given.series:
        raise ValueError(f"curve={curve!r} needs scaled=True: the centres are in those units.")
    return curve


def _gather(
    found: Clustered,
    label: int,
    series: Collection,
    times: Collection,
    limit: int,
    curve: str,
    quantiles: Any,
) -> _Cluster:
    rows = found.by_value[found.labels[found.by_value] == label]
    drawn = np.sort(rows[sample_rows(np.arange(len(rows)), limit)])
    members, profile, center = series.take(drawn), None, None
    if len(rows) and curve != "center":
        profile = found.profile(series, label, quantiles)
    rows = rows if len(rows) else found.by_value
    # This member has the median length, as the profile does.
    usual = times[rows[np.argsort(series.lengths[rows], stable=True)[(len(rows) - 1) // 2]]]
    steps = np.arange(len(usual), dtype=float)
    center_steps = steps
    if curve != "profile":
        center, center_steps = lay_out_center(
            found.centers[label], members, len(usual), found.metric
        )
    size = int((found.labels == label).sum())
    return _Cluster(
        size,
        members,
        times.take(drawn),
        profile,
        usual,
        center,
        np.interp(center_steps, steps, usual),
    )


def _opacity(members: Sized) -> float:
    """Fade the lines as they grow in number, so that their density shows."""
    return float(np.clip(15 / max(len(members), 1), 0.05, 0.7))


def _draw_curve(ax: Axes, view: View, curve: np.ndarray, times: np.ndarray, **style: Any) -> None:
    halo = [withStroke(linewidth=3.2, foreground="white")]
    view.draw_one(ax, curve, times, zorder=3, linewidth=1.8, path_effects=halo, **style)
    if view.is_trajectory:  # otherwise a route and its reverse would look alike
        points = view.points(curve)
        x, y = points[np.isnan(points).any(axis=1).argmin()]
        ax.scatter(x, y, s=30, marker="s", facecolor="white", edgecolor=style["color"], zorder=4)


def _draw(ax: Axes, view: View, cluster: _Cluster, color: Any, is_overlaid: bool) -> None:
    has_band = cluster.profile is not None and not view.is_trajectory and len(cluster.profile.bands)
    shade = "0.55" if has_band and not is_overlaid else color
    style = {"colors": [shade], "linewidths": 0.6, "alpha": _opacity(cluster.members), "zorder": 1}
    view.draw_many(ax, cluster.members, cluster.member_times, **style)
    if cluster.profile is not None:
        _draw_curve(ax, view, cluster.profile.curve, cluster.times, color=darker(color))
    if cluster.profile is not None and has_band:
        low, high = cluster.profile.bands[:, :, view.channels[0]]
        ax.fill_between(cluster.times, low, high, color=color, alpha=_BAND_OPACITY, lw=0, zorder=2)
    if cluster.center is not None:
        style = {"color": darker(color) if is_overlaid else "black"}
        style["linestyle"] = "-" if cluster.profile is None else ":"
        if view.is_trajectory and len(cluster.center) <= _MOST_DOTS:
            style |= {"marker": "o", "markersize": 4}
        _draw_curve(ax, view, cluster.center, cluster.center_times, **style)


def _key(curve: str, quantiles: np.ndarray, trajectory: bool) -> dict[str, Artist]:
    """Return what the kinds of line mean."""
    key: dict[str, Artist] = {"members": Line2D([], [], color="0.7", linewidth=0.8)}
    if curve != "center":
        key["profile"] = Line2D([], [], color="0.2", linewidth=1.8)
    if curve != "center" and len(quantiles) and not trajectory:
        name = "{:g} to {:g}% of members, aligned in time".format(*100 * quantiles)
        key[name] = Patch(color="0.3", alpha=_BAND_OPACITY, linewidth=0)
    if curve != "profile":
        key["fitted centre"] = Line2D([], [], color="black", ls=":" if curve == "both" else "-")
    if trajectory:
        key["start"] = Line2D([], [], color="0.2", marker="s", mfc="white", linestyle="")
    return key


def plot_clusters(
    model_or_labels: Any,
    X: Any,
    *,
    time: Any = None,
    scaled: bool = True,
    ids: Any = None,
    curve: str = "profile",
    quantiles: Any = (0.1, 0.9),
    max_series: int = 50,
    cluster_names: Any = None,
    trajectory: bool = False,
    channels: Any = None,
    channel_names: Any = None,
    ax: Any = None,
) -> np.ndarray:
    """Draw each cluster's members, with their profile and a band of quantiles on top.

    The profile is that of :func:`~sklearn_dtw.dtw_profile`. Each title gives the cluster's
    size and its typical member.

    Parameters
    ----------
    model_or_labels : clusterer, Pipeline or array-like of shape (n,)
        A fitted clusterer with ``predict``, a Pipeline or search that ends in one, or a
        label for each series.
    X : array, table or list of series
        The series to draw. With a model, they need not be the training series.
    time : array-like or list of array-like, default=None
        The date, duration or number of each step, or such times for each series. By
        default, those in the headings of `X`, or else the steps.
    scaled : bool, default=True
        Whether to draw the series as they reach a Pipeline's clusterer. If False, they are
        drawn as they went into the Pipeline.
    ids : array-like of shape (n,), default=None
        A name for each series. By default, the index or the keys of `X`, or row numbers.
    curve : {"profile", "center", "both"}, default="profile"
        Whether to draw the members' profile, the model's fitted centre, or both.
    quantiles : pair of float or None, default=(0.1, 0.9)
        The edges of the band, or None for no band. A trajectory has none.
    max_series : int, default=50
        The most members to draw for each cluster. Every call draws the same sample.
    cluster_names : list of str, default=None
        A name for each cluster, in the order of the labels.
    trajectory : bool, default=False
        Whether to draw two channels against each other. A square marks where a curve starts.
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
    >>> from sklearn_dtw.plot import plot_clusters
    >>> X = {"Ely": [0, 1, 0], "Ayr": [0, 2, 0], "Rye": [0, 3, 0], "Looe": [5, 5, 9]}
    >>> axes = plot_clusters(["peak", "peak", "peak", "rise"], X)
    >>> print(axes[0, 0].get_title())
    peak: 3 series
    typical: Ayr
    """
    limit, scaled = check_count("max_series", max_series), check_flag("scaled", scaled)
    if len(quantiles := check_quantiles(() if quantiles is None else quantiles)) not in (0, 2):
        raise ValueError(f"quantiles must be a pair or None; got {quantiles.tolist()}.")
    found = (from_model if is_model(model_or_labels) else from_labels)(model_or_labels, X)
    curve, k = _check_curve(curve, found, scaled), len(found.names)
    series, times, views = read_drawing(found, X, scaled, time, trajectory, channels, channel_names)
    if cluster_names is None:
        cluster_names = [
            f"Cluster {n}" if found.names.dtype.kind in "iuf" else n for n in found.names
        ]
    names = read_names("cluster_names", cluster_names, k, "Cluster")
    name = name_ids(ids, found.given.ids, len(series))
    clusters = [_gather(found, label, series, times, limit, curve, quantiles) for label in range(k)]

    is_overlaid = ax is not None and count_rows(ax, views) == 1 and k > 1
    profiles = [cluster.profile for cluster in clusters]
    same_scale = scaled or trajectory or suit_one_scale(profiles)
    extent = extent_of([cluster.members for cluster in clusters])
    panels = get_panels(ax, 1 if is_overlaid else k, views, same_scale, extent)
    colors, titles = distinct_colors(k), []
    for label, (cluster, typical) in enumerate(zip(clusters, found.typical, strict=True)):
        for panel, view in zip(panels[0 if is_overlaid else label], views, strict=True):
            _draw(panel, view, cluster, colors[label], is_overlaid)
        title = f"{names[label]}: {describe_sample(len(cluster.members), cluster.size)}"
        titles.append(f"{title}\ntypical: {name(typical)}" if cluster.size else title)
    if is_overlaid:
        lines = [Line2D([], [], color=darker(color), linewidth=1.8) for color in colors]
        add_legend(panels[0, 0], lines, titles)
    else:
        for panel, title in zip(panels[:, 0], titles, strict=True):
            set_title(panel, title)
    if ax is None and curve == "profile" and len(quantiles) and not trajectory:
        for column, view in enumerate(views):
            for rows in [slice(k)] if same_scale else [slice(n, n + 1) for n in range(k)]:
                zoom_to_profiles(panels[rows, column], profiles[rows], view.channels[0])
    if ax is None:
        key = _key(curve, quantiles, trajectory)
        style = {"loc": "outside lower center", "ncols": len(key), "frameon": False}
        panels[0, 0].figure.legend(key.values(), key.keys(), fontsize="small", **style)
    return panels
