"""A tree of clusters, with each leaf's series beside it."""

from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.cluster.hierarchy import dendrogram, leaves_list
from sklearn.utils.validation import check_is_fitted

from .._api.report.clustered import Clustered, from_model
from .._boundary.parameters import check_count, check_flag
from .._boundary.pipelines import final_estimator
from .._engine.collection import Collection
from ._colors import darker, distinct_colors
from ._panels import given_panels
from ._text import AS_TYPED, name_ids, set_title
from ._views import View, read_drawing

# SciPy puts leaf i at this many units times (i + 1/2).
_LEAF_PITCH = 10
# The share of that room that a leaf's series may fill.
_SERIES_HEIGHT = 0.9
# The share of that height under which series on one scale look flat.
_LEAST_SHARED_HEIGHT = 0.4
_INCHES_PER_LEAF, _TREE_INCHES, _SERIES_INCHES = 0.27, 5.0, 3.2
_ABOVE_THE_CUT = "0.45"


def _draw_tree(ax: Axes, model: Any, max_leaves: int, colors: list[Any]) -> list[np.ndarray]:
    """Draw the top of the tree, and return the rows under each of its leaves."""
    tree, n = np.array(model.linkage_matrix_), len(model.labels_)
    n_merges = n - model.n_clusters_
    members = np.arange(2 * n - 1)  # one row under each node
    for node, child in enumerate(tree[:, 0].astype(int), n):
        members[node] = members[child]
    shown = dendrogram(
        tree,
        max_leaves,
        "lastp",
        no_plot=True,
        # SciPy takes only names of colours, so the label goes through as text.
        link_color_func=lambda node: str(model.labels_[members[node]]) * (node - n < n_merges),
    )
    shades = [colors[int(label)] if label else _ABOVE_THE_CUT for label in shown["color_list"]]
    links = list(np.stack([shown["dcoord"], shown["icoord"]], axis=2))
    ax.add_collection(LineCollection(links, colors=shades, linewidths=1.3))
    if 0 < n_merges < n - 1:
        ax.axvline(tree[n_merges - 1 : n_merges + 1, 2].mean(), color="0.6", lw=0.8, ls="--")
    ax.set_xlim(1.03 * tree[-1, 2] or 1, 0)
    ax.set_xlabel(f"DTW distance ({model.linkage} linkage)")
    sizes = np.append(np.ones(n, int), tree[:, 3].astype(int))[shown["leaves"]]
    return np.split(leaves_list(tree), np.cumsum(sizes)[:-1])


def _draw_series(ax: Axes, view: View, series: Collection, times: Collection, colors: list) -> None:
    """Draw each series at its leaf: all on one scale, unless that would flatten most of them."""
    channels = [one[:, view.channels[0]] for one in series]
    lows, highs = (np.array([bound(one) for one in channels]) for bound in (np.nanmin, np.nanmax))
    is_shared = np.median(highs - lows) >= _LEAST_SHARED_HEIGHT * (highs.max() - lows.min())
    if is_shared:
        lows[:], highs[:] = lows.min(), highs.max()
    heights = [
        _SERIES_HEIGHT * (one - (low + high) / 2) / (high - low or 1)
        for one, low, high in zip(series, lows, highs, strict=True)
    ]
    placed = [_LEAF_PITCH * (leaf + 0.5 - height) for leaf, height in enumerate(heights)]
    view.draw_many(ax, placed, times, colors=colors, linewidths=1.1)
    view.label(ax)
    ax.set(ylabel="", yticks=[])
    set_title(ax, view.y_label if is_shared else f"{view.y_label}, each on its own scale")


def _typical(found: Clustered, groups: list[np.ndarray]) -> np.ndarray:
    labels = np.empty(len(found.labels), int)
    for label, rows in enumerate(groups):
        labels[rows] = label
    return replace(found, labels=labels, names=np.arange(len(groups)), clusterer=None).typical


def _name_leaves(ax: Axes, texts: list[str], colors: list[Any]) -> None:
    ax.tick_params(axis="y", left=False, labelleft=False, labelright=True)
    ax.set_yticks(_LEAF_PITCH * (np.arange(len(texts)) + 0.5), texts, size="small", **AS_TYPED)
    for label, color in zip(ax.get_yticklabels(), colors, strict=True):
        label.set_color(color)


def _new_panels(n_leaves: int, n_views: int) -> np.ndarray:
    widths = [_TREE_INCHES] + [_SERIES_INCHES] * n_views
    size = sum(widths) + 1, max(_INCHES_PER_LEAF * n_leaves + 1, 3)
    options = {"figsize": size, "layout": "constrained", "width_ratios": widths, "squeeze": False}
    return plt.subplots(1, len(widths), **options)[1]  # type: ignore[call-overload]


def plot_dendrogram(
    model: Any,
    X: Any = None,
    *,
    ids: Any = None,
    time: Any = None,
    scaled: bool = True,
    max_leaves: int = 30,
    channels: Any = None,
    channel_names: Any = None,
    ax: Any = None,
) -> np.ndarray:
    """Draw a tree of clusters, with each leaf's id and series beside it.

    Each cluster has its colour of :func:`plot_clusters`, and a dashed line marks the cut.

    Parameters
    ----------
    model : DTWAgglomerativeClustering or Pipeline
        The fitted estimator, or a Pipeline or search that ends in it.
    X : array, table or list of series, default=None
        The training series, in the same order. Without them, only the tree is drawn.
    ids : array-like of shape (n,), default=None
        A name for each series. By default, the index or the keys of `X`, or row numbers.
    time : array-like or list of array-like, default=None
        The times of the steps, as in :func:`plot_clusters`.
    scaled : bool, default=True
        Whether to draw the series as they reach a Pipeline's clusterer, or as they went in.
    max_leaves : int, default=30
        Of a larger tree only the top is drawn. A leaf then stands for a group, and shows
        its size and its typical member.
    channels : int or list of int, default=None
        The channels to draw. By default, the first four.
    channel_names : list of str, default=None
        A name for each channel of the series.
    ax : Axes or array of Axes, default=None
        An Axes for the tree, and one for each channel drawn. By default, a new figure.

    Returns
    -------
    ndarray of Axes, of shape (1, 1 + n_channels_drawn)
        The tree, and then the series.

    Examples
    --------
    >>> from sklearn_dtw import DTWAgglomerativeClustering
    >>> from sklearn_dtw.plot import plot_dendrogram
    >>> X = {"Ely": [0, 1, 0], "Looe": [5, 5, 9], "Ayr": [0, 2, 0]}
    >>> axes = plot_dendrogram(DTWAgglomerativeClustering().fit(X), X)
    >>> [label.get_text() for label in axes[0, 0].get_yticklabels()]
    ['Looe', 'Ely', 'Ayr']
    """
    max_leaves, scaled = check_count("max_leaves", max_leaves, 2), check_flag("scaled", scaled)
    check_is_fitted(model)
    if not hasattr(tree := final_estimator(model), "linkage_matrix_"):
        raise TypeError(
            "model must be a DTWAgglomerativeClustering, or a Pipeline that ends in one; "
            f"got {type(tree).__name__}."
        )
    n, found = len(tree.labels_), None
    views: list[View] = []
    if X is not None:
        found = from_model(model, X, labels=tree.labels_)
        series, times, views = read_drawing(found, X, scaled, time, False, channels, channel_names)
    name = name_ids(ids, None if found is None else found.given.ids, n)
    if ax is None:
        panels = _new_panels(min(n, max_leaves), len(views))
    else:
        panels = given_panels(ax, 1, 1 + len(views))

    colors = distinct_colors(tree.n_clusters_)
    groups = _draw_tree(panels[0, 0], tree, max_leaves, colors)
    rows = np.array([group[0] for group in groups]) if found is None else _typical(found, groups)
    is_one_cluster = [np.ptp(tree.labels_[group]) == 0 for group in groups]
    shades = [
        darker(colors[tree.labels_[row]]) if is_one else _ABOVE_THE_CUT
        for row, is_one in zip(rows, is_one_cluster, strict=True)
    ]
    for panel, view in zip(panels[0, 1:], views, strict=True):
        _draw_series(panel, view, series.take(rows), times.take(rows), shades)
    texts = [
        name(row) + f" and {len(group) - 1:,} more" * (len(group) > 1)
        for row, group in zip(rows, groups, strict=True)
    ]
    _name_leaves(panels[0, 0], texts, shades)
    for panel in panels[0]:
        panel.set_ylim(_LEAF_PITCH * len(groups), 0)
        panel.spines[["left", "top", "right"]].set_visible(False)
    return panels
