"""Cluster, average, summarise and repair time series under Dynamic Time Warping."""

from ._api.agglomerative import DTWAgglomerativeClustering
from ._api.closure import metric_closure
from ._api.distances import dtw, dtw_path, pairwise_dtw
from ._api.frame import series_from_frame
from ._api.graphs.classifier import DTWKNeighborsClassifier
from ._api.graphs.modularity import dtw_modularity_score, dtw_modularity_scorer
from ._api.graphs.spectral import DTWSpectralClustering
from ._api.imputer import DTWImputer
from ._api.klmedian import DTWKLMedian
from ._api.kmeans import DTWKMeans
from ._api.kmedoids import DTWKMedoids
from ._api.neighbors import DTWKNeighborsTransformer
from ._api.report.describe import describe_clusters
from ._api.report.profile import dtw_profile
from ._api.sampler import DTWCoresetSampler
from ._api.scaler import SeriesScaler
from ._api.silhouette import dtw_silhouette_samples, dtw_silhouette_score, dtw_silhouette_scorer
from ._api.simplifier import DTWSimplifier, simplify
from ._api.single_center import dtw_mean, dtw_median
from ._boundary.public import _new_instance as _new_instance
from ._boundary.tagged_array import _tagged as _tagged
from ._boundary.weighted_series import DroppedWeightsWarning, WeightedSeries

__version__ = "0.4.0"

__all__ = [
    "DTWAgglomerativeClustering",
    "DTWCoresetSampler",
    "DTWImputer",
    "DTWKLMedian",
    "DTWKMeans",
    "DTWKMedoids",
    "DTWKNeighborsClassifier",
    "DTWKNeighborsTransformer",
    "DTWSimplifier",
    "DTWSpectralClustering",
    "DroppedWeightsWarning",
    "SeriesScaler",
    "WeightedSeries",
    "describe_clusters",
    "dtw",
    "dtw_mean",
    "dtw_median",
    "dtw_modularity_score",
    "dtw_modularity_scorer",
    "dtw_path",
    "dtw_profile",
    "dtw_silhouette_samples",
    "dtw_silhouette_score",
    "dtw_silhouette_scorer",
    "metric_closure",
    "pairwise_dtw",
    "series_from_frame",
    "simplify",
]
