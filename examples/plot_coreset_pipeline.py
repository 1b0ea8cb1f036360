"""
A coreset in a Pipeline
=======================

:class:`~sklearn_dtw.DTWCoresetSampler` picks a few weighted series that stand in for
all of them. The clusterer after it fits on those, and still labels every row. Here one
series in a hundred is of a rare kind, which a small uniform sample could miss.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWCoresetSampler, DTWKMeans
from sklearn_dtw.datasets import make_peaks
from sklearn_dtw.plot import plot_clusters, plot_coreset

X, y = make_peaks(10_000, length=60, random_state=0)
X[np.flatnonzero(y == 0)[:100]] *= -2  # a single deep valley

pipeline = make_pipeline(
    DTWCoresetSampler(n_clusters=3, coreset_size=60, random_state=0),
    DTWKMeans(n_clusters=3, random_state=0),
).fit(X)

# %%
# The rare series are picked more often than their share, and get low weights in return.

plot_coreset(pipeline[0])

# %%
# Both inertias are sums over all rows, so they can be compared.

on_all_rows = DTWKMeans(n_clusters=3, random_state=0).fit(X)
for name, model in [("the coreset", pipeline[-1]), ("all rows", on_all_rows)]:
    sizes = np.sort(np.bincount(model.labels_))
    print(f"Fitted on {name}: inertia {model.inertia_:.0f}, cluster sizes {sizes}")

plot_clusters(pipeline, X, max_series=20)
plt.show()
