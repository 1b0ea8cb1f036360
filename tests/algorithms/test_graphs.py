"""Views, graphs and searches, each against a slow, obvious version."""

from collections import Counter

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks, warped_classes

from sklearn_dtw._algorithms.graphs import references
from sklearn_dtw._algorithms.graphs.features import patterns
from sklearn_dtw._algorithms.graphs.modularity import JointGraph, memberships
from sklearn_dtw._algorithms.graphs.neighborhoods import Modes, Neighborhood, neighborhoods
from sklearn_dtw._algorithms.graphs.noise import filtered, wiener_gains
from sklearn_dtw._algorithms.graphs.references import References
from sklearn_dtw._algorithms.graphs.views import Viewer, chosen_distances, distances
from sklearn_dtw._algorithms.job import stay_silent
from sklearn_dtw._algorithms.ranking import least_columns
from sklearn_dtw._algorithms.weighted import Weighted
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.metric import Metric


def viewed(X, metric=None, derivatives=2):
    series = Collection.of([np.reshape(one, (len(one), -1)) for one in X])
    data = Weighted(series, np.ones(len(series)))
    viewer = Viewer.of(data, derivatives, metric or Metric(1.0, fraction=0.2), None)
    return series, viewer, viewer.views(series, 1)


def standardized(curves):
    return (curves - curves.mean(axis=1, keepdims=True)) / curves.std(axis=1, keepdims=True)


def naive_patterns(line, spacing, is_broad):
    def at(time):
        around = range(-(spacing // 2), spacing - spacing // 2) if is_broad else [0]
        return np.mean([line[np.clip(time + shift, 0, len(line) - 1)] for shift in around])

    counts, width = Counter(), len(line) + spacing
    for start in range(width):
        steps = np.array([at(start + (step - 4) * spacing) for step in range(8)])
        terms = [steps @ np.cos(np.pi * (np.arange(8) + 0.5) * k / 8) / 2 for k in range(1, 7)]
        name = sum(2**bit for bit, term in enumerate(terms) if term > 1e-5)
        counts[name + 64 * (is_broad and 2 * start >= width)] += np.linalg.norm(terms) ** 0.5
    return [(counts[name] / counts.total()) ** 0.5 for name in range(128 if is_broad else 64)]


@pytest.mark.parametrize("is_broad", [False, True])
def test_patterns_equal_a_count_step_by_step(is_broad, rng):
    curves = standardized(np.array(walks(rng, [48] * 2, 2)))
    expected = [
        [naive_patterns(line, spacing, is_broad) for line in curve.T for spacing in (1, 2, 3)]
        for curve in curves
    ]
    assert_allclose(patterns(curves, is_broad), np.reshape(expected, (2, -1)), atol=1e-4)


def test_the_filter_removes_noise_but_not_tones_spikes_or_clean_shapes(rng):
    time = np.arange(128)[:, None]
    clean = np.sin(time / 9 + rng.uniform(0, 6, (60, 1, 1)))
    noisy = clean + rng.standard_normal(clean.shape)
    result = filtered(noisy, wiener_gains(standardized(noisy)))
    assert np.std(result - clean) < 0.35
    spikes = np.where(rng.random(clean.shape) < 0.05, 9.0, 0.1 * clean)
    for curves in clean, clean + (-1) ** time, spikes:
        assert wiener_gains(standardized(curves)) is None


def test_distances_in_every_view_equal_naive_ones(rng):
    _, viewer, views = viewed(walks(rng, rng.integers(9, 14, 9), 2))
    assert len(views) == viewer.n_views
    chosen, metric = rng.integers(0, 9, (4, 3)), viewer.metric

    def distance(x, y):
        return np.linalg.norm(x - y) if x.ndim == 1 else naive.dtw(x, y, 1, 0.2, metric.penalty)

    for view in views.values():
        expected = np.array([[distance(x, y) for y in view] for x in view])
        assert_allclose(distances(view, None, metric, 1), expected, rtol=1e-5)
        assert_allclose(distances(view[:4], view, metric, 1), expected[:4], rtol=1e-5)
        found = chosen_distances(view[:4], view, chosen, metric)
        assert_allclose(found, np.take_along_axis(expected[:4], chosen, axis=1), rtol=1e-5)


def test_a_radius_is_shortened_with_long_series(rng):
    _, viewer, views = viewed(walks(rng, [1024] * 2), Metric(1.0, radius=40), derivatives=0)
    assert (views["values"].shape, viewer.metric.radius) == ((2, 256, 1), 10)


def test_rounding_noise_is_not_taken_for_a_shape(rng):
    _, _, views = viewed(1e6 + rng.random((5, 1)) * np.linspace(0, 1, 20))
    assert not views["slopes"].any()
    assert not views["curvature"].any()


@pytest.mark.parametrize("n", [30, 200], ids=["dense", "sparse"])
def test_modes_equal_those_of_the_dense_matrix(n, rng):
    points = rng.random((n, 2))
    neighborhood = Neighborhood.of(distances(points, None, Metric(), 1), 5)
    graph = neighborhood.graph(5).toarray()
    graph += 0.01 * graph.mean()
    roots = np.sqrt(graph.sum(axis=1))
    values, vectors = np.linalg.eigh(graph / np.outer(roots, roots))
    modes = Modes.of(neighborhood, 5, 4)
    assert_allclose(modes.values, values[:-5:-1], atol=1e-6)
    assert_allclose(np.abs(modes.vectors.T @ vectors[:, :-5:-1]), np.eye(4), atol=1e-2)


def test_equal_series_do_not_all_link_to_the_same_few():
    neighbors = Neighborhood.of(np.zeros((100, 100)), 5).neighbors
    assert np.bincount(neighbors.ravel()).max() < 15


@pytest.mark.parametrize("noise", [0.03, 3], ids=["apart", "overlapping"])
def test_modularity_equals_the_sum_over_all_pairs(noise, rng):
    X, _ = warped_classes(rng, 45, length=12, noise=noise)
    _, viewer, views = viewed(X)
    graph = JointGraph.of(neighborhoods(views, viewer.metric, 30, 1, stay_silent))
    weights = graph.links.toarray()
    assert (graph.groups is not None) == (noise < 1)
    if graph.groups is not None:
        weights = 0.2 * weights + 0.8 * (graph.groups == graph.groups[:, None]) / (15 * 45)
    labels, degrees = rng.integers(0, 4, 45), weights.sum(axis=1)
    expected = (weights - 0.6 * np.outer(degrees, degrees))[labels == labels[:, None]].sum()
    assert graph.modularity(memberships(np.arange(45), labels), 0.6) == pytest.approx(expected)


@pytest.mark.parametrize("n_tuning", [100, 30])
def test_the_nearest_references_equal_those_of_the_full_tables(n_tuning, rng, monkeypatch):
    monkeypatch.setattr(references, "_MOST_TUNING_ROWS", n_tuning)
    X, labels = warped_classes(rng, 100, length=16, noise=0.3)
    series, viewer, views = viewed(X)
    model = References.tuned(viewer, views, labels, 1, stay_silent)
    expected = 0
    for view, weight in zip(views.values(), model.weights, strict=True):
        table = distances(view, None, viewer.metric, 1)
        sample = table[:, references.tuning_rows(100)]
        scales = np.array([np.sort(row[row > 0])[:5].mean() for row in sample])
        expected = expected + weight * table / np.sqrt(scales * np.median(scales))
    nearest, rows = model.nearest(series, 3, 1)
    assert_array_equal(rows, np.argsort(expected)[:, :3])
    assert_allclose(nearest, np.sort(expected)[:, :3], rtol=1e-5)
    assert np.mean(model.nearest(series, 3, 1, quick=True)[1] == rows) > 0.95


@pytest.mark.parametrize("width", [1, 7, 64, 3000])
def test_least_columns_are_those_of_a_stable_sort(width, rng):
    table = rng.choice([0.0, -0.0, 1e-300, np.inf, *rng.random(width)], (20, width))
    for count in 1, 5, width + 1:
        expected = np.argsort(table, axis=1, stable=True)[:, :count]
        assert least_columns(table, count).tolist() == expected.tolist()
