"""
DTW k-means against Euclidean k-means
=====================================

One class has one peak and the other has two, at random times, as in Schultz's "DTW
Mean". Euclidean k-means groups the series by where a peak falls, and its centres look
like no member. :class:`~sklearn_dtw.DTWKMeans` groups them by their number of peaks.
"""

import matplotlib.pyplot as plt
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWKMeans
from sklearn_dtw.datasets import make_peaks
from sklearn_dtw.plot import plot_clusters

X, y = make_peaks(100, random_state=0)
X = X[:, :, 0]  # scikit-learn's KMeans takes only a table

models = {
    "Euclidean k-means": KMeans(n_clusters=2, n_init=10, random_state=0),
    "DTW k-means": DTWKMeans(n_clusters=2, random_state=0),
}

data_row, *model_rows = plt.figure(figsize=(9, 8), layout="constrained").subfigures(3)
data_row.suptitle("Three series of each class", fontweight="bold")
for label, ax in enumerate(data_row.subplots(1, 2, sharey=True)):
    ax.plot(X[y == label][:3].T)
    ax.set(xlabel="time step", ylabel="value")

for row, (name, model) in zip(model_rows, models.items(), strict=True):
    agreement = adjusted_rand_score(y, model.fit_predict(X))
    row.suptitle(f"{name}: adjusted Rand index {agreement:.2f}", fontweight="bold")
    plot_clusters(model, X, curve="center", max_series=15, ax=row.subplots(1, 2, sharey=True))

plt.show()
