"""
Case counts on a date axis
==========================

A wide table has a row for each region and a running total under each date. The regions
differ a thousandfold in size, so the series are scaled before they are clustered. The
data is simulated.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWKMeans, SeriesScaler, describe_clusters
from sklearn_dtw.plot import plot_clusters

# The day, the duration and the size of each wave.
COURSES = [[(45, 10, 1)], [(55, 10, 1), (150, 14, 0.8)], [(115, 28, 1)], [(195, 30, 1)]]
rng, days = np.random.default_rng(0), np.arange(180)


def running_total(waves):
    rate = sum(
        size * np.exp(-(((days - rng.normal(day, 6)) / duration) ** 2) / 2)
        for day, duration, size in waves
    )
    return rng.poisson(10 ** rng.uniform(1, 4) * rate * rng.gamma(12, 1 / 12, 180)).cumsum()


totals = pd.DataFrame(
    [running_total(COURSES[row % 4]) for row in range(160)],
    index=[f"Region {row}" for row in range(160)],
    columns=pd.date_range("2020-02-01", periods=180),
)
daily = totals.diff(axis=1).iloc[:, 1:]

# %%
# The window lets a wave move by two weeks. Without it, a spring wave would match a summer one.

model = make_pipeline(SeriesScaler(), DTWKMeans(4, window=14, random_state=0)).fit(daily)
members, clusters = describe_clusters(model, daily)
print(clusters.round(2))

# %%
# The dates come from the headings, and the typical regions from the index.

plot_clusters(model, daily, channel_names=["daily cases, scaled"])
plt.show()
