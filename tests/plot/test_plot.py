import io
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWCoresetSampler, DTWKLMedian, DTWKMeans, SeriesScaler, dtw_path
from sklearn_dtw.plot import plot_alignment, plot_clusters, plot_coreset, plot_filled_gaps

NAN = np.nan
# The first is not a valid formula, so drawing it as one raises.
AWKWARD = ["$a_$ 5%", "_hidden"]


@pytest.fixture
def levels(rng):
    return rng.normal(size=(12, 10)) + np.repeat([0, 20], 6)[:, None]


@pytest.fixture
def model(levels):
    return DTWKMeans(2, random_state=0).fit(levels)


@pytest.fixture
def tracks(rng):
    return [rng.normal(size=(8 + row, 2)) + 20 * (row % 2) for row in range(8)]


def curves(ax):
    return [path.vertices for path in ax.collections[0].get_paths()]


def legend_names(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def render(axes):
    axes[0, 0].figure.savefig(io.BytesIO(), format="raw", dpi=30)


def test_matplotlib_is_optional():
    code = (
        "import sys, sklearn_dtw; assert 'matplotlib' not in sys.modules;"
        "sys.modules['matplotlib'] = None; import sklearn_dtw.plot"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "sklearn_dtw[plot]" in result.stderr.splitlines()[-1]


def test_each_panel_holds_its_members_and_centre(model, levels):
    for number, (ax,) in enumerate(plot_clusters(model, levels, curve="center")):
        assert_array_equal(np.array(curves(ax))[:, :, 1], levels[model.labels_ == number])
        assert_array_equal(ax.lines[0].get_xdata(), np.arange(10))
        assert_array_equal(ax.lines[0].get_ydata(), model.cluster_centers_[number, :, 0])
        assert (
            ax.get_title()
            == f"Cluster {number}: 6 series\ntypical: row {model.medoid_indices_[number]}"
        )


def test_pipeline_is_drawn_in_the_units_of_its_centres(levels):
    pipeline = make_pipeline(SeriesScaler(), "passthrough", make_pipeline(DTWKMeans(1)))
    ax = plot_clusters(pipeline.fit(levels), levels)[0, 0]
    assert_allclose(np.array(curves(ax))[:, :, 1], SeriesScaler().fit_transform(levels))


def test_short_centre_lies_along_its_members():
    X = [[0] * low + [4] * 5 for low in (14, 15, 16)]
    model = DTWKLMedian(1, center_length=2, random_state=0).fit(X)
    ax = plot_clusters(model, X, curve="center")[0, 0]
    assert ax.lines[0].get_xydata().tolist() == [[0, 0], [14, 0], [15, 4], [19, 4]]


def test_many_members_are_counted_but_sampled_repeatably(model, rng):
    X = rng.normal(size=(100_000, 2, 1))
    first, second = (plot_clusters(model, X, max_series=7)[:, 0] for _ in range(2))
    full = model.predict(X[:1])[0]
    assert "100,000 series, 7 drawn" in first[full].get_title()
    assert len(curves(first[full])) == 7
    assert_array_equal(curves(first[full]), curves(second[full]))
    assert first[1 - full].get_title().endswith(": 0 series")
    assert not first[1 - full].lines


def test_gaps_break_lines_and_padding_is_cut(model):
    X = [[0, 1, NAN, 2, NAN, 1, 0, NAN]]
    ax = plot_clusters(model, X)[model.predict(X)[0], 0]
    assert_array_equal(curves(ax)[0][:, 1], X[0][:-1])
    assert ax.collections[1].get_offsets().tolist() == [[3, 2]]


def test_ragged_channels_and_trajectories(tracks):
    model = DTWKMeans(2, random_state=0).fit(tracks)
    by_time = plot_clusters(model, tracks, channel_names=["east", "north"])
    assert [ax.get_ylabel() for ax in by_time[0]] == ["east", "north"]
    assert_array_equal(curves(by_time[model.labels_[0], 1])[0][:, 1], tracks[0][:, 1])
    axes = plot_clusters(model, tracks, curve="center", trajectory=True, channels=[1, 0])
    ax = axes[model.labels_[1], 0]
    assert_array_equal(curves(ax)[0], tracks[1][:, ::-1])
    assert_array_equal(ax.lines[0].get_xydata(), model.cluster_centers_[model.labels_[1], :, ::-1])


def test_one_axes_is_shared_by_all_clusters(model, levels):
    _, ax = plt.subplots()
    assert plot_clusters(model, levels, ax=ax).tolist() == [[ax]]
    assert len(ax.lines) == len(legend_names(ax)) == 2
    assert len(plt.get_fignums()) == 1


def test_overlaid_clusters_never_share_a_colour():
    X = np.arange(12.0)[:, None].repeat(3, axis=1)
    ax = plot_clusters(DTWKMeans(12, random_state=0).fit(X), X, ax=plt.gca())[0, 0]
    assert len({line.get_color() for line in ax.lines}) == 12


def test_names_are_drawn_as_typed(model, levels):
    clusters = plot_clusters(model, levels, cluster_names=AWKWARD, channel_names=AWKWARD[:1])
    alignment = plot_alignment([0, 1], [1, 2], names=AWKWARD)
    gaps = plot_filled_gaps([[0, NAN, 1]] * 2, [[0, 1, 1]] * 2, ids=AWKWARD)
    assert clusters[0, 0].get_title().startswith(AWKWARD[0])
    assert legend_names(alignment[0, 0]) == [ax.get_title() for ax in gaps[:, 0]] == AWKWARD
    for axes in clusters, alignment, gaps:
        render(axes)


def test_links_follow_the_path(tracks):
    x, y = tracks[0], tracks[2]
    path, _ = dtw_path(x, y, p=1, window=1)
    for ax in plot_alignment(x, y, p=1, window=1)[0]:
        assert_array_equal(np.array(curves(ax))[:, :, 0], path)
        assert ax.lines[0].get_ydata().min() > ax.lines[1].get_ydata().max()
    ax = plot_alignment(x, y, p=1, window=1, trajectory=True)[0, 0]
    assert_array_equal(curves(ax), np.stack([x[path[:, 0]], y[path[:, 1]]], axis=1))


def test_long_path_is_thinned_but_keeps_its_ends(rng):
    links = np.array(curves(plot_alignment(rng.normal(size=900), rng.normal(size=700))[0, 0]))
    assert len(links) == 150
    assert links[[0, -1], :, 0].tolist() == [[0, 0], [899, 699]]


def test_only_gaps_are_drawn_as_filled():
    X = [[5, 5, NAN], [0, 1, NAN, 3, 4, 5, NAN]]
    filled, truth = [X[0], [0, 1, 2, 3, 4, 5, 6]], [X[0], [0, 1, 9, 3, 4, 5, 9]]
    ((ax,),) = plot_filled_gaps(X, filled, truth=truth)
    assert (ax.get_title(), legend_names(ax)) == ("Row 1", ["observed", "filled", "truth"])
    expected = [X[1], [NAN, 1, 2, 3, NAN, 5, 6], [NAN, 1, 9, 3, NAN, 5, 9]]
    assert_array_equal([line.get_ydata() for line in ax.lines], expected)


@pytest.mark.parametrize(("n_axes", "n_drawn"), [(1, 1), (2, 2), (5, 3)])
def test_filled_series_fit_the_given_axes(n_axes, n_drawn):
    _, ax = plt.subplots(n_axes)
    assert len(plot_filled_gaps([[0, NAN, 1]] * 3, [[0, 1, 1]] * 3, ax=ax)) == n_drawn


def test_heavier_coreset_series_are_darker_thicker_and_on_top(levels):
    sampler = DTWCoresetSampler(2, random_state=0).fit(levels, sample_weight=np.arange(12, 0, -1))
    ax = plot_coreset(sampler)[0, 0]
    assert_array_equal(np.array(curves(ax))[:, :, 1], levels[::-1])
    assert (np.diff(ax.collections[0].get_linewidths()) > 0).all()
    assert (np.diff(ax.collections[0].get_edgecolor()[:, 1]) < 0).all()
    assert ax.figure.axes[-1].get_ylabel() == "weight"
    assert len(curves(plot_coreset(sampler, max_series=5)[0, 0])) == 5


def test_coreset_of_equal_weights_and_ragged_tracks(tracks):
    axes = plot_coreset(DTWCoresetSampler(2, random_state=0).fit(tracks), trajectory=True)
    assert sorted(map(len, curves(axes[0, 0]))) == list(map(len, tracks))
    render(axes)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"max_series": 0}, ValueError, "max_series must be"),
        ({"trajectory": True}, ValueError, "needs two channels"),
        ({"channels": [1]}, ValueError, "from 0 to 0"),
        ({"channels": "a"}, ValueError, "from 0 to 0"),
        ({"cluster_names": "ab"}, ValueError, "list of 2 name"),
        ({"cluster_names": {0: "low", 1: "high"}}, ValueError, "list of 2 name"),
        ({"channel_names": ["a", "b"]}, ValueError, "list of 1 name"),
        ({"ax": "left"}, TypeError, "matplotlib Axes"),
    ],
)
def test_bad_arguments_leave_no_figure(model, levels, arguments, error, message):
    with pytest.raises(error, match=message):
        plot_clusters(model, levels, **arguments)
    assert not plt.get_fignums()


def test_wrong_objects_are_refused(model, levels):
    with pytest.raises(NotFittedError):
        plot_clusters(DTWKMeans(), levels)
    with pytest.raises(TypeError, match="must be a clusterer"):
        plot_clusters(SeriesScaler().fit(levels), levels)
    with pytest.raises(ValueError, match="2 x 1 panels, but ax holds 3"):
        plot_clusters(model, levels, ax=plt.subplots(3)[1])
    with pytest.raises(NotFittedError):
        plot_coreset(DTWCoresetSampler())
    with pytest.raises(TypeError, match="fitted DTWCoresetSampler"):
        plot_coreset(model)
    with pytest.raises(ValueError, match="same length"):
        plot_filled_gaps([[0, NAN, 1]], [[0, 1]])
    with pytest.raises(ValueError, match="nothing to draw"):
        plot_filled_gaps([[0, 1, 1]], [[0, NAN, 1]])
