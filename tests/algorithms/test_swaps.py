"""Default fits find every group that is there."""

import dask.array as da
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWKLMedian, DTWKMeans
from sklearn_dtw._algorithms.job import Effort, Job
from sklearn_dtw._algorithms.klmedian.update import ShortMedian
from sklearn_dtw._algorithms.kmeans.updates import MajorizeMinimize
from sklearn_dtw._algorithms.lloyd import lloyd
from sklearn_dtw._algorithms.swaps import swap_centers
from sklearn_dtw._algorithms.weighted import Weighted
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.metric import Metric


@pytest.mark.parametrize(("kind", "p"), [(MajorizeMinimize, 2.0), (ShortMedian, 1.0)])
def test_a_centre_leaves_a_shared_group_for_one_that_has_none(rng, kind, p):
    levels = np.repeat([0, 10, 20, 100], 12)
    X = levels[:, None, None] + 0.1 * rng.standard_normal((48, 6, 1))
    data, rule = Weighted(Collection.of(list(X)), np.ones(48)), kind(6, Job(Metric(p), rng))
    effort = Effort(1, 50, 0.001)
    stuck = lloyd(rule.label(data, [X[0], X[12], X[36], X[37]]), rule, effort)
    assert adjusted_rand_score(levels, stuck.labels) < 0.8
    assert adjusted_rand_score(levels, swap_centers(stuck, rule, effort).labels) == 1


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("kind", [DTWKMeans, DTWKLMedian])
def test_forty_clean_groups_are_all_found(rng, kind, lazy):
    shapes, y = gaussian_filter1d(rng.standard_normal((40, 48)), 2), np.repeat(range(40), 12)
    X = shapes[y] + 0.02 * rng.standard_normal((480, 48))
    for seed in range(2):
        model = kind(40, random_state=seed).fit(da.from_array(X, (160, 48)) if lazy else X)
        assert adjusted_rand_score(y, model.labels_) == 1


def test_given_centres_keep_their_labels():
    X = np.repeat([[0.0], [0.1], [10], [20]], 3, axis=1)
    assert DTWKMeans(3, init=X[:3]).fit(X).labels_.tolist() == [0, 1, 2, 2]
