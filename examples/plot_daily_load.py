"""
Kinds of day, and unusual days
==============================

One long series of hourly load is cut into days, which are clustered by shape and drawn in
megawatts. The report then lists the days that fit no cluster. The data is simulated, with
missing hours, a dead meter and a blackout.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWKMeans, SeriesScaler, describe_clusters
from sklearn_dtw.plot import plot_clusters

rng = np.random.default_rng(0)
times = pd.date_range("2023-01-01", "2023-12-31 23:00", freq="h")


def spell(hour, duration):
    delay = rng.normal(0, 0.5, 365).repeat(24)
    return np.exp(-(((times.hour - hour - delay) / duration) ** 2))


is_summer, is_workday = times.month.isin([6, 7, 8, 9]), times.dayofweek < 5
cool_day = np.where(is_workday, spell(8, 2.5) + 0.9 * spell(19, 3), 0.8 * spell(19, 2))
shape = np.where(is_summer, 1.6 * spell(15, 6), cool_day)
load = pd.Series(rng.normal(1100, 60, 365).repeat(24) + 400 * shape, times)
load += rng.normal(0, 12, len(load))
load["2023-03-14"] = 1180
load["2023-07-20 13:00":"2023-07-20 17:00"] *= 0.3
load = load.drop(rng.choice(times, 40, replace=False))

# %%
# A row for each day and a column for each hour. A missing hour is a gap, also at the end of
# a day. ``pivot_table`` would average an hour that a change of the clocks repeats.

frame = pd.DataFrame({"day": load.index.normalize(), "hour": load.index.hour, "MW": load})
days = frame.pivot_table(index="day", columns="hour", values="MW")
clusterer = DTWKMeans(3, window=2, trailing_nan="missing", random_state=0)
model = make_pipeline(SeriesScaler(), clusterer).fit(days)

plot_clusters(model, days, scaled=False, channel_names=["load (MW)"])

# %%
# The unusual days, each beside the typical day of its nearest cluster.

members, clusters = describe_clusters(model, days)
unusual = members[members["outlier"]].nlargest(3, "distance")
print(unusual.round(2))

figure = plt.figure(figsize=(9, 3), layout="constrained")
axes = figure.subplots(1, len(unusual), sharey=True, squeeze=False)[0]
for ax, (day, cluster) in zip(axes, unusual["cluster"].items(), strict=True):
    ax.plot(days.loc[clusters.loc[cluster, "typical"]], color="0.6", label="typical day")
    ax.plot(days.loc[day], color="C3", label="this day")
    ax.set(title=f"{day:%d %B}", xlabel="hour")
axes[0].set_ylabel("load (MW)")
axes[0].legend()
plt.show()
