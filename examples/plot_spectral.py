"""
Finding the classes, and their number
=====================================

Trace has four classes of transients from a nuclear plant. Two differ only by a spike, and two
only by a small ripple. k-means is told that there are four, and mixes some up.
:class:`~sklearn_dtw.DTWSpectralClustering` is told nothing.
"""

import matplotlib.pyplot as plt
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWKMeans, DTWKNeighborsClassifier, DTWSpectralClustering
from sklearn_dtw.datasets import load_trace
from sklearn_dtw.plot import plot_clusters

X, y = load_trace()
spectral = DTWSpectralClustering(n_clusters="auto").fit(X)
for model in DTWKMeans(4, random_state=0).fit(X), spectral:
    print(f"{type(model).__name__}: {adjusted_rand_score(y, model.labels_):.2f}")

plot_clusters(spectral, X, max_series=15)

# %%
# With labels at hand, the same comparisons classify. The neighbours that voted explain each
# prediction.

classifier = DTWKNeighborsClassifier().fit(X[:100], y[:100])
queries = X[100:103]
figure, axes = plt.subplots(1, 3, figsize=(9, 2.8), sharey=True, layout="constrained")
neighbors = classifier.kneighbors(queries, return_distance=False)
for ax, query, label, rows in zip(
    axes, queries, classifier.predict(queries), neighbors, strict=True
):
    ax.plot(X[rows, :, 0].T, color="0.7", linewidth=1)
    ax.plot(query, color="C3")
    ax.set_title(f"class {label}; neighbours {y[rows].tolist()}", fontsize=10)
plt.show()
