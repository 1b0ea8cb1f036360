import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from numpy.testing import assert_allclose, assert_array_equal
from samples import warped_classes
from scipy.cluster.hierarchy import dendrogram, fcluster
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd
from sklearn_dtw.plot import plot_clusters, plot_dendrogram

DAYS = pd.date_range("2024-02-20", periods=20)


@pytest.fixture
def classes(rng):
    return warped_classes(rng, 24, length=20)


def curves(ax):
    return np.array([path.vertices for path in ax.collections[0].get_paths()])


def band(ax):
    return np.concatenate([path.vertices for path in ax.collections[-1].get_paths()])


def leaf_names(axes):
    axes[0, 0].figure.savefig(io.BytesIO(), format="raw", dpi=30)
    return [label.get_text() for label in axes[0, 0].get_yticklabels()]


@pytest.mark.parametrize(
    "kind",
    [
        sd.DTWKMeans,
        sd.DTWKLMedian,
        sd.DTWKMedoids,
        sd.DTWAgglomerativeClustering,
        sd.DTWSpectralClustering,
    ],
)
def test_the_profile_band_and_typical_member_are_those_of_the_report(classes, kind):
    table = pd.DataFrame(classes[0], [f"$m_{row}%" for row in range(24)])
    model = kind(3).fit(table)
    typical = sd.describe_clusters(model, table, n_refits=0)[1]["typical"]
    for label, (ax,) in enumerate(plot_clusters(model, table)):
        curve, bands = sd.dtw_profile(
            table[model.labels_ == label], window=getattr(model, "window", None)
        )
        assert_array_equal(ax.lines[0].get_ydata(), curve[:, 0])
        assert set(band(ax)[:, 1]) == set(bands.ravel())
        assert ax.get_title().endswith(f"typical: {typical[label]}")


def test_labels_of_any_kind_and_other_libraries_models_are_drawn(classes):
    X, y = classes
    titles = [ax.get_title() for ax in plot_clusters(np.array(["b", "_a", "$c$"])[y], X)[:, 0]]
    assert [title.split(":")[0] for title in titles] == ["$c$", "_a", "b"]
    assert plot_clusters(y - 1, X)[0, 0].get_title().startswith("Cluster -1: 8 series")
    assert len(plot_clusters(KMeans(3).fit(X), X, curve="both")[0, 0].lines) == 2


def test_unscaled_pictures_show_what_went_into_the_pipeline(classes):
    X = 1000 + 50 * classes[0]
    pipeline = make_pipeline(sd.SeriesScaler(), sd.DTWKMeans(3, random_state=0)).fit(X)
    ax, members = plot_clusters(pipeline, X, scaled=False)[0, 0], X[pipeline[-1].labels_ == 0]
    assert_array_equal(curves(ax)[:, :, 1], members)
    assert_array_equal(ax.lines[0].get_ydata(), sd.dtw_profile(members)[0][:, 0])
    with pytest.raises(ValueError, match="needs scaled=True"):
        plot_clusters(pipeline, X, scaled=False, curve="center")


@pytest.mark.parametrize(
    "dates", [DAYS, DAYS.strftime("%m/%d/%y"), DAYS.to_period("D"), DAYS.tz_localize("CET")]
)
def test_dates_make_the_axis_as_headings_or_as_time(classes, dates):
    X, y = classes
    pipeline = make_pipeline(sd.SeriesScaler(), sd.DTWKMeans(3)).fit(pd.DataFrame(X, columns=dates))
    for axes in (
        plot_clusters(pipeline, pd.DataFrame(X, columns=dates)),
        plot_clusters(y, X, time=dates),
        plot_clusters(y, X, time=[dates] * 24),
    ):
        assert_array_equal(axes[0, 0].lines[0].get_xdata(), date2num(DAYS))
        assert_array_equal(curves(axes[0, 0])[0, :, 0], date2num(DAYS))
        assert "Mar" in [label.get_text() for label in axes[0, 0].get_xticklabels()]


def test_series_that_start_apart_are_drawn_from_their_starts():
    times = [pd.date_range(day, periods=n, freq="6h") for day, n in [("2001", 12), ("2020", 9)]]
    ax = plot_clusters([0, 0], [np.arange(12), np.arange(9)], time=times)[0, 0]
    assert ax.get_xlabel() == "time since start (days)"
    assert_allclose(ax.lines[0].get_xdata(), np.arange(9) / 4)


def test_nothing_is_drawn_where_no_member_has_data(classes):
    table = pd.DataFrame(classes[0], columns=pd.Index(range(2000, 2020), name="year"))
    table.loc[classes[1] == 0, [2000, 2001, 2002, 2018, 2019]] = np.nan
    ax = plot_clusters(classes[1], table)[0, 0]
    drawn = ax.lines[0].get_xdata()[~np.isnan(ax.lines[0].get_ydata())]
    assert set(drawn) == set(band(ax)[:, 0]) == set(range(2003, 2018))
    assert ax.get_xlabel() == "year"


def test_one_huge_member_or_cluster_does_not_flatten_the_rest(rng):
    X = rng.uniform(1, 2, (60, 10)) * np.repeat([1, 1000], 30)[:, None]
    X[0] *= 50
    small, large = plot_clusters(np.repeat([0, 1], 30), X, scaled=False)[:, 0]
    assert small.get_ylim()[1] < 3 < 900 < large.get_ylim()[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"time": range(5)}, "time has 5 entries"),
        ({"time": ["soon"] * 20}, "must hold a date"),
        ({"time": "date"}, "must hold a date"),
        ({"time": [range(20)] * 2}, "each of 24 series"),
        ({"quantiles": [0.5]}, "a pair or None"),
        ({"curve": "center"}, "needs a model"),
        ({"ids": [1]}, "list of 24"),
    ],
)
def test_bad_arguments_leave_no_figure(classes, arguments, message):
    with pytest.raises(ValueError, match=message):
        plot_clusters(classes[1], classes[0], **arguments)
    assert not plt.get_fignums()


def test_each_leaf_has_its_id_and_its_series(classes):
    X, ids = classes[0], [f"$a_$ {row}%" for row in range(24)]
    model = sd.DTWAgglomerativeClustering(3).fit(X)
    axes, expected = (
        plot_dendrogram(model, X, ids=ids),
        dendrogram(model.linkage_matrix_, no_plot=True),
    )
    assert leaf_names(axes) == [ids[row] for row in expected["leaves"]]
    assert_array_equal(curves(axes[0, 0])[:, :, 0], expected["dcoord"])
    assert len(np.unique(axes[0, 0].collections[0].get_edgecolor(), axis=0)) == 3 + 1
    assert axes[0, 1].yaxis_inverted()
    for drawn, row, tick in zip(
        curves(axes[0, 1]), expected["leaves"], axes[0, 0].get_yticks(), strict=True
    ):
        assert np.corrcoef(drawn[:, 1], X[row])[0, 1] == pytest.approx(-1)
        assert np.abs(drawn[:, 1] - tick).max() < 5


@pytest.mark.parametrize("has_series", [False, True])
def test_a_leaf_of_a_large_tree_names_a_member_and_counts_the_rest(rng, has_series):
    X = rng.normal(size=(200, 6))
    pipeline = make_pipeline(sd.SeriesScaler(), sd.DTWAgglomerativeClustering(12)).fit(X)
    axes = plot_dendrogram(pipeline, X if has_series else None, max_leaves=8)
    groups = fcluster(pipeline[-1].linkage_matrix_, 8, "maxclust")
    rows, rest = np.array([name.split()[1::2] for name in leaf_names(axes)], int).T
    assert sorted(groups[rows]) == list(range(1, 9))
    assert_array_equal(np.bincount(groups)[groups[rows]], rest + 1)
    assert axes.shape == (1, 1 + has_series)


def test_a_dendrogram_needs_a_tree_and_its_training_series(classes):
    X, _ = classes
    with pytest.raises(TypeError, match="must be a DTWAgglomerativeClustering"):
        plot_dendrogram(sd.DTWKMeans(2).fit(X), X)
    with pytest.raises(ValueError, match="the 24 training series"):
        plot_dendrogram(sd.DTWAgglomerativeClustering().fit(X), X[:5])
