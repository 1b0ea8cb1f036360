import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks, warped_classes
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from tslearn.preprocessing import TimeSeriesScalerMeanVariance

from sklearn_dtw import DTWKMeans, SeriesScaler, dtw_mean, pairwise_dtw
from sklearn_dtw._algorithms.kmeans.spare_steps import with_spare_steps_moved
from sklearn_dtw._engine.aligned_sums import Assigned, descend
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.metric import Metric
from sklearn_dtw.datasets import load_trace, make_peaks


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("mean", ["ssg", "mm"])
def test_peaks_are_found_where_euclidean_kmeans_fails(mean, seed):
    X, y = make_peaks(random_state=seed)
    assert adjusted_rand_score(y, DTWKMeans(2, mean=mean, random_state=seed).fit_predict(X)) >= 0.95
    assert adjusted_rand_score(y, KMeans(2, random_state=seed).fit_predict(X[:, :, 0])) < 0.3


@pytest.mark.parametrize("mean", ["ssg", "mm"])
@pytest.mark.parametrize("init", ["k-means++", "random"])
@pytest.mark.parametrize("window", [None, 2])
def test_fitted_attributes_belong_to_the_centers(rng, mean, init, window):
    X, weights = walks(rng, rng.integers(6, 14, 70)), rng.uniform(0, 3, 70)
    model = DTWKMeans(4, mean=mean, init=init, window=window, random_state=0)
    model.fit(X, sample_weight=weights)
    distances = naive.pairwise(X, model.cluster_centers_, window=window)
    assert_allclose(model.transform(X), distances, rtol=1e-12)
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert model.inertia_ == pytest.approx(weights @ distances.min(axis=1) ** 2)
    assert model.score(X, sample_weight=weights) == pytest.approx(-model.inertia_)
    within = np.where(model.labels_[:, None] == range(4), distances, np.inf)
    assert_array_equal(model.medoid_indices_, within.argmin(axis=0))


def test_one_mm_round_is_the_papers(rng):
    X = np.array(walks(rng, [9] * 30))
    labels = naive.pairwise(X, X[:3]).argmin(axis=1)
    expected = [naive.mm_step(X[c], X[labels == c], np.ones(sum(labels == c))) for c in range(3)]
    model = DTWKMeans(3, mean="mm", init=X[:3], max_iter=1).fit(X)
    assert_allclose(model.cluster_centers_, expected)
    assert model.n_iter_ == 1


@pytest.mark.parametrize("mean", ["ssg", "mm"])
def test_more_fits_keep_the_best_whatever_the_threads(rng, mean):
    X = np.array(walks(rng, [16] * 150))

    def inertias(**options):
        return [
            DTWKMeans(6, mean=mean, random_state=s, **options).fit(X).inertia_ for s in range(6)
        ]

    assert inertias(n_init=1) == inertias()
    assert inertias(n_init=8, n_jobs=2) == inertias(n_init=8)
    assert np.mean(inertias(n_init=8)) < np.mean(inertias())


@pytest.mark.parametrize("seed", range(8))
def test_moving_spare_steps_never_raises_the_cost(seed):
    rng = np.random.default_rng(seed)
    X = walks(rng, rng.integers(20, 30, 6), 1 + seed % 2)
    center = dtw_mean(X, length=40, method="mm", random_state=0)
    members = Assigned(Collection.of(X), np.zeros(6, int), np.ones(6), np.full(6, np.inf))

    def cost(series):
        return (naive.pairwise([series], X) ** 2).sum()

    step_prices = descend(Collection.of([center]), members, np.zeros(1), Metric(), 1, n_priced=1)
    savings, prices = step_prices.T
    for step in range(1, 39, 4):
        assert cost(np.delete(center, step, axis=0)) <= cost(center) - savings[step] + 1e-9
        assert cost(np.insert(center, step, center[step], 0)) <= cost(center) + prices[step] + 1e-9
    moved = with_spare_steps_moved(center, step_prices)
    assert moved.shape == center.shape
    assert cost(moved) < cost(center)


def test_a_small_distinct_group_survives_sampling(rng):
    X, y = warped_classes(rng, 6000, 2, 20)
    X[:6], y[:6] = X[:6] + 30, 2
    for seed in range(5):
        model = DTWKMeans(3, random_state=seed).fit(X)
        assert adjusted_rand_score(y, model.labels_) == 1
        assert model.inertia_ == pytest.approx(-model.score(X))


@pytest.mark.parametrize("scaler", [SeriesScaler(), TimeSeriesScalerMeanVariance()])
def test_trace_after_either_scaler(scaler):
    X, y = load_trace()
    pipeline = make_pipeline(scaler, DTWKMeans(4, random_state=0))
    labels = pipeline.fit_predict(5 * X + 3)
    assert adjusted_rand_score(y, labels) > 0.6
    assert_array_equal(pipeline.predict(X), labels)


def test_pandas_output_through_a_ragged_pipeline(rng):
    X = walks(rng, rng.integers(6, 14, 20))
    pipeline = make_pipeline(SeriesScaler(), DTWKMeans(2)).set_output(transform="pandas")
    names = ["dtwkmeans0", "dtwkmeans1"]
    assert (
        list(pipeline.fit_transform(X).columns) == list(pipeline.get_feature_names_out()) == names
    )


def test_a_short_center_warns_that_it_voids_the_window(rng):
    X = walks(rng, [40] * 10)
    with pytest.warns(UserWarning, match="voids the window") as caught:
        DTWKMeans(2, center_length=5, window=2).fit(X)
    assert caught[0].filename == __file__


def test_ssg_ends_below_its_start_and_near_mm(rng):
    X, _ = warped_classes(rng, 60, 1, noise=0.3)

    def cost(mean):
        return (pairwise_dtw([mean], X) ** 2).sum()

    ssg, mm = (dtw_mean(X, method=method, init=X[0], random_state=0) for method in ("ssg", "mm"))
    assert cost(ssg) < 1.02 * cost(mm) < 0.8 * cost(X[0])


@pytest.mark.parametrize("method", ["ssg", "mm"])
def test_heavy_weights_pull_the_mean_without_overshooting(method):
    X = [np.zeros(30), np.ones(30)]
    mean = dtw_mean(X, method=method, sample_weight=[900, 100], length=1, random_state=0)
    assert_allclose(mean, 0.1)


@pytest.mark.parametrize(
    ("lengths", "window", "expected"),
    [
        ([20] * 3, None, 20),
        ([19, 20, 21], None, 19),
        ([5, 20, 90], None, 15),
        ([5, 20, 90], 2, 20),
        ([20, 20, 3], None, 20),
        ([12, 12, 12, 200, 200], None, 44),
    ],
)
def test_the_default_center_length(rng, lengths, window, expected):
    X = walks(rng, lengths)
    assert DTWKMeans(1, window=window).fit(X).cluster_centers_.shape[1] == expected
    assert len(dtw_mean(X, window=window)) == expected


def test_one_short_row_does_not_cost_the_others_their_detail():
    X = [[0, 9, 0, 9, 0, 9, 0, 9]] * 2 + [[1, 1]]
    assert DTWKMeans(2, random_state=0).fit(X).inertia_ == 0
