"""scikit-learn's own checks, on every estimator, with no expected failure."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import sklearn_dtw as sd

ESTIMATORS = [
    sd.DTWKMeans(),
    sd.DTWKMeans(mean="mm", impute=False),
    sd.DTWKLMedian(),
    sd.DTWKLMedian(impute=False, refine=False),
    sd.DTWKMedoids(),
    sd.DTWAgglomerativeClustering(),
    sd.DTWCoresetSampler(),
    sd.DTWCoresetSampler(2, coreset_size=6),
    sd.DTWSimplifier(),
    sd.DTWSimplifier(2),
    sd.SeriesScaler(),
    sd.SeriesScaler(per_series=False),
    sd.DTWImputer(),
    sd.DTWSpectralClustering(),
    sd.DTWSpectralClustering("auto"),
    sd.DTWKNeighborsClassifier(),
    sd.DTWKNeighborsTransformer(),
    sd.DTWKNeighborsTransformer(radius=1.0, mode="connectivity"),
]


# The checks convert a WeightedSeries to an array, and fit 8 clusters to 4 shapes.
@pytest.mark.filterwarnings("ignore::sklearn_dtw.DroppedWeightsWarning")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(ESTIMATORS)
def test_common_check(estimator, check):
    check(estimator)
