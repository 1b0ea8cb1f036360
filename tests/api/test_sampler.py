"""When the sampler does its work, and who is told of dropped weights."""

from functools import partial

import numpy as np
import pytest
from entry_points import AVERAGES, ESTIMATORS, HAS_CENTERS
from numpy.testing import assert_array_equal
from samples import warped_classes
from sklearn.utils import estimator_html_repr

import sklearn_dtw as sd
from sklearn_dtw._api import sampler as module

HALVES = np.arange(30) % 2


def streamed(X, read_each_batch=False):
    sampler = sd.DTWCoresetSampler(2, coreset_size=10, random_state=0)
    for batch in np.split(X, 4):
        sampler.partial_fit(batch)
        if read_each_batch:
            assert len(sampler.coreset_) <= 10
            assert sampler.center_length_ > 0
    return sampler


def test_the_coreset_does_not_depend_on_when_it_is_read(rng):
    X, _ = warped_classes(rng, 200, length=16)
    early, late = streamed(X, read_each_batch=True), streamed(X)
    late.set_params(coreset_size=30, p=2, center_length=3, n_clusters=3, sampling="independent")
    for name in "coreset_", "sample_indices_", "sample_weight_", "center_length_":
        assert_array_equal(getattr(late, name), getattr(early, name))


def test_neither_a_batch_nor_a_display_computes_the_results(rng, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(module, "merge", pytest.fail)
        patch.setattr(module, "center_length_for", pytest.fail)
        sampler = streamed(warped_classes(rng, 200, length=16)[0])
        estimator_html_repr(sampler)
    assert len(sampler.coreset_) <= 10
    assert "coreset_" in dir(sampler)


@pytest.fixture
def weighted(rng):
    return sd.WeightedSeries(warped_classes(rng, 30, length=8)[0], np.arange(30.0))


@pytest.mark.parametrize(
    "call",
    [
        sd.DTWKNeighborsTransformer().fit_transform,
        sd.DTWAgglomerativeClustering().fit,
        partial(sd.DTWKNeighborsClassifier(derivatives=0).fit, y=HALVES),
        sd.pairwise_dtw,
        partial(sd.dtw_silhouette_score, labels=HALVES),
        partial(sd.dtw_modularity_score, labels=HALVES),
    ],
)
def test_whatever_ignores_the_weights_warns_once(call, weighted):
    with pytest.warns(sd.DroppedWeightsWarning) as caught:
        call(weighted)
    assert len(caught) == 1


@pytest.mark.filterwarnings("error::sklearn_dtw.DroppedWeightsWarning")
def test_whatever_uses_the_weights_or_passes_them_on_is_silent(weighted):
    for name in "scaler", "imputer", "simplifier", "sampler":
        assert isinstance(ESTIMATORS[name]().fit_transform(weighted), sd.WeightedSeries)
    for name in HAS_CENTERS:
        model = ESTIMATORS[name]().fit(weighted)
    for score in sd.dtw_silhouette_scorer, sd.dtw_modularity_scorer:
        assert score(model, weighted) == score(model, weighted.series)
    for call in *AVERAGES.values(), sd.dtw_profile, ESTIMATORS["sampler"]().partial_fit:
        call(weighted)
