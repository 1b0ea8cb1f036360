"""Models saved by a release must open, and predict the same, in every later one.

Each file in ``saved/`` holds a fitted estimator, some series, and its results for
them. Never write one again. Running this module adds files for new estimators.
"""

import copy
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from samples import walks
from scipy import sparse
from sklearn.base import clone, is_classifier

import sklearn_dtw as sd

FOLDER = Path(__file__).parents[1] / "saved"
ESTIMATORS = {
    "kmeans": sd.DTWKMeans(2, window=3, tol=0.005, trailing_nan="padding", random_state=0),
    "klmedian": sd.DTWKLMedian(2, center_length=4, trailing_nan="padding", random_state=0),
    "kmedoids": sd.DTWKMedoids(2, random_state=0),
    "tree": sd.DTWAgglomerativeClustering(),
    "spectral": sd.DTWSpectralClustering(2),
    "classifier": sd.DTWKNeighborsClassifier(),
    "sampler": sd.DTWCoresetSampler(2, coreset_size=6, trailing_nan="padding", random_state=0),
    "imputer": sd.DTWImputer(n_neighbors=16, random_state=0),
    "scaler": sd.SeriesScaler(),
    "simplifier": sd.DTWSimplifier(3),
    "neighbors": sd.DTWKNeighborsTransformer(2),
}
METHODS = ["predict", "transform", "fill_gaps", "score"]
ATTRIBUTES = ["cluster_centers_", "labels_", "medoid_indices_", "coreset_", "sample_weight_"]


def results(model, X):
    methods = ["predict", "predict_proba"] if is_classifier(model) else METHODS
    found = {name: getattr(model, name)(X) for name in methods if hasattr(model, name)}
    found |= {name: getattr(model, name) for name in ATTRIBUTES if hasattr(model, name)}
    return {name: one.toarray() if sparse.issparse(one) else one for name, one in found.items()}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_saved_model_opens_and_gives_the_same_results(name):
    content = (FOLDER / f"{name}.pickle").read_bytes()
    assert not re.search(rb"sklearn_dtw\.", content)
    model, X, expected = pickle.loads(content)
    assert model.get_params() == ESTIMATORS[name].get_params()
    found, is_complete = results(model, X), ~np.isnan(X).any(axis=(1, 2))
    for key, value in expected.items():
        # A later release may fill a gap better, and so measure that series otherwise.
        if key == "score" and not is_complete.all():
            nearest = expected["transform"][is_complete].min(axis=1)
            value = -(nearest ** (2 if name == "kmeans" else 1)).sum()
            found[key] = model.score(X[is_complete])
        rows = is_complete if key in [*METHODS, "predict_proba"] and key != "score" else ...
        assert_array_equal(np.isnan(found[key]), np.isnan(value))
        assert_allclose(np.array(found[key])[rows], np.array(value)[rows], rtol=1e-9, err_msg=key)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_saved_model_prints_clones_refits_and_is_saved_again(name):
    model, X, _ = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
    assert repr(model).startswith(type(model).__name__)
    assert_equal(results(pickle.loads(pickle.dumps(model)), X), results(model, X))
    training = np.array(walks(np.random.default_rng(1), [8] * 16))
    if hasattr(model, "partial_fit"):
        assert model.partial_fit(training).n_samples_seen_ == 28
    y = np.arange(16) % 2
    assert_equal(results(clone(model).fit(training, y), X), results(model.fit(training, y), X))


@pytest.mark.parametrize(
    "model",
    [*ESTIMATORS.values(), sd.DTWKMeans(2, penalty="auto"), sd.SeriesScaler(per_series=False)],
    ids=lambda model: type(model).__name__,
)
def test_a_subclass_that_saves_its_own_state_keeps_it(model):
    class Own(type(model)):
        def __getstate__(self):
            return dict(vars(self))

    X = np.array(walks(np.random.default_rng(1), [8] * 16))
    own = Own(**model.get_params()).fit(X, np.arange(16) % 2)
    assert_equal(vars(copy.deepcopy(own)), vars(own))


def test_a_later_format_is_refused():
    state = sd.DTWKMeans().__getstate__() | {"_format": 99}
    with pytest.raises(ValueError, match="format 99 by a later release"):
        sd.DTWKMeans().__setstate__(state)


if __name__ == "__main__":
    for name, model in ESTIMATORS.items():
        if not (path := FOLDER / f"{name}.pickle").exists():
            training, X = np.split(np.array(walks(np.random.default_rng(0), [8] * 16)), [12])
            model.fit(training, np.arange(12) % 2)
            if model.__sklearn_tags__().input_tags.allow_nan:
                X[0, 3:5] = np.nan
            path.write_bytes(pickle.dumps((model, X, results(model, X)), protocol=4))
