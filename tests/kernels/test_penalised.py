"""Penalised distances, paths and pruned searches against the naive ones."""

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from samples import length_lists, lengths, radii_or_fractions, seeds, walks

from sklearn_dtw import DTWKNeighborsTransformer, dtw, dtw_path, pairwise_dtw
from sklearn_dtw._boundary.parameters import check_metric
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.nearest import nearest_centers

penalties = st.sampled_from([1e-9, 0.1, 1, 30.0])
# (channels, p, has a window): each compiles its own kernels.
KINDS = [(1, 2, False), (1, 1, True), (9, 1.7, False)]


@pytest.mark.parametrize(("n_channels", "p", "banded"), KINDS)
@given(seeds, lengths | st.integers(26, 70), lengths, radii_or_fractions, penalties)
def test_one_pair(n_channels, p, banded, seed, n, m, window, penalty):
    options = {"p": p, "window": window if banded else None, "penalty": penalty}
    for sizes in [n, m], [m, n], [n, n]:
        x, y = walks(np.random.default_rng(seed), sizes, n_channels)
        expected = pytest.approx(naive.dtw(x, y, **options), rel=1e-9)
        path, distance = dtw_path(x, y, **options)
        n_turns = np.count_nonzero(np.diff(path, axis=0).sum(axis=1) == 1)
        along_path = (naive.path_distance(x, y, path, p) ** p + n_turns * penalty) ** (1 / p)
        assert [dtw(x, y, **options), distance, along_path] == [expected] * 3


@pytest.mark.parametrize(("n_channels", "p", "banded"), KINDS[:2])
@given(seeds, length_lists, radii_or_fractions, penalties)
def test_matrices_and_pruned_searches(n_channels, p, banded, seed, sizes, window, penalty):
    rng = np.random.default_rng(seed)
    options = {"p": p, "window": window if banded else None, "penalty": penalty}
    # A long series turns skipping on.
    X = walks(rng, [45, *rng.choice(sizes, 30)], n_channels)
    few = walks(rng, [30, *rng.choice(sizes, 3)], n_channels)
    expected = naive.pairwise(few, X, **options)
    assert_allclose(pairwise_dtw(few, X, **options), expected, rtol=1e-9)
    graph = DTWKNeighborsTransformer(2, **options).fit(X).transform(few)
    assert_allclose(graph.data.reshape(-1, 3), np.sort(expected)[:, :3], rtol=1e-9)
    _, costs = nearest_centers(Collection.of(X), Collection.of(few), check_metric(**options), 1)
    assert_allclose(costs ** (1 / p), expected.min(axis=0), rtol=1e-9)
