"""The default length of a (k,l)-median centre, and the shortening of long series."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from samples import seeds, walks
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWCoresetSampler, DTWKLMedian
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.klmedian.simplification import count_turns, simplify_all


@given(seed=seeds, n=st.integers(2, 40), length=st.integers(1, 12), n_channels=st.integers(1, 2))
def test_greedy_simplification_merges_the_most_alike_runs_first(seed, n, length, n_channels):
    (x,) = walks(np.random.default_rng(seed), [n], n_channels)
    runs = [x[step : step + 1] for step in range(n)]

    def squares(run):
        return ((run - run.mean(axis=0)) ** 2).sum()

    while len(runs) > length:
        merged = [np.vstack(runs[at : at + 2]) for at in range(len(runs) - 1)]
        at = np.argmin(
            [squares(m) - sum(map(squares, runs[i : i + 2])) for i, m in enumerate(merged)]
        )
        runs[at : at + 2] = [merged[at]]
    (found,) = simplify_all(Collection.of([x]), length, 2.0, 1, greedy_above=0)
    assert_allclose(found, [run.mean(axis=0) for run in runs], atol=1e-12)


@pytest.mark.parametrize(
    ("x", "turns"),
    [([0, 0, 0], 0), ([0, 1, 2, 3], 1), ([0, 3, 2, 4, 0, 1, 0, 2], 3), ([5, 0, 5], 2)],
)
def test_only_large_swings_are_turns(x, turns):
    assert count_turns(np.array(x, dtype=float)[:, None], np.array([1.5])) == turns


@pytest.mark.parametrize("kind", [DTWKLMedian, DTWCoresetSampler])
@pytest.mark.parametrize(
    ("cycles", "noise", "low", "high"), [(2, 0, 60, 60), (2, 1, 60, 60), (50, 0.2, 140, 160)]
)
def test_the_length_follows_the_cycles_and_not_the_noise(rng, kind, cycles, noise, low, high):
    X = np.sin(np.linspace(0, 2 * np.pi * cycles, 400)) + noise * rng.standard_normal((12, 400))
    assert low <= kind(1, random_state=0).fit(X).center_length_ <= high
    assert kind(1, center_length=7).fit(X).center_length_ == 7


@pytest.mark.parametrize("n_channels", [1, 2])
def test_narrow_peaks_of_long_series_tell_groups_apart(rng, n_channels):
    y, steps = np.arange(24) % 3, np.arange(1200)
    X = (steps % np.array([12, 20, 30])[y, None] < 2)[:, :, None]
    X = X + 0.05 * rng.standard_normal((24, 1200, n_channels))
    assert adjusted_rand_score(y, DTWKLMedian(3, random_state=0).fit_predict(X)) == 1
