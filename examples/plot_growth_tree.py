"""
Medoids and a tree on one calendar
==================================

A long table holds the yearly growth of some economies, and many of them start late. On one
shared calendar, the years before a start are gaps. :class:`~sklearn_dtw.DTWKMedoids` names
a real economy as the centre of each group, and a tree shows how the groups relate. The
data is simulated.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from sklearn_dtw import DTWAgglomerativeClustering, DTWKMedoids, series_from_frame
from sklearn_dtw.plot import plot_clusters, plot_dendrogram

# Growth in per cent in 1970, 1985, 1992, 2005 and 2020.
HISTORIES = [[5, 3, 2.5, 2, 0.5], [3, 4, 7, 10, 6], [4, 2, -9, 7, 2]]
rng = np.random.default_rng(0)


def economy(number):
    starts_late = number % 3 == 2 or rng.random() < 0.3
    years = np.arange(rng.integers(1980, 1988) if starts_late else 1970, 2021)
    turns = np.array([1970, 1985, 1992, 2005, 2020]) + rng.integers(-2, 3)
    growth = np.interp(years, turns, HISTORIES[number % 3]) + rng.normal(0, 0.8, len(years))
    return pd.DataFrame({"economy": f"Economy {number + 1}", "year": years, "growth": growth})


frame = pd.concat(economy(number) for number in range(27))
series, ids, times = series_from_frame(
    frame, id="economy", time="year", start="shared", return_times=True
)

# %%
# Nothing is drawn for the years in which no member of a cluster has data.

medoids = DTWKMedoids(3, window=3, random_state=0).fit(series)
print("Medoids:", ", ".join(ids[medoids.medoid_indices_]))
plot_clusters(medoids, series, ids=ids, time=times, channel_names=["growth (%)"])

# %%
# The long branches above the dashed cut say that there are three groups.

tree = DTWAgglomerativeClustering(3, window=3).fit(series)
plot_dendrogram(tree, series, ids=ids, time=times, channel_names=["growth (%)"])
plt.show()
