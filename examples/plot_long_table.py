"""
From a long table to a picture
==============================

Meter readings usually come as a table with one row for each meter and time. This one
is simulated, and untidy in the usual ways: the meters differ in size, stop at different
times and miss readings, and the rows are in no order.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from sklearn_dtw import DTWKMeans, SeriesScaler, dtw_modularity_scorer, series_from_frame
from sklearn_dtw.plot import plot_clusters, plot_filled_gaps

# The hour and the duration of each busy spell.
BUSY_SPELLS = {"home": [(7, 2), (19, 3)], "office": [(13, 9)], "bakery": [(4, 3)]}
rng = np.random.default_rng(0)


def readings(kind, number):
    hours = np.arange(rng.integers(88, 97)) / 4
    spells = [((hours - rng.normal(at, 0.6)) / (span / 2)) ** 4 for at, span in BUSY_SPELLS[kind]]
    load = 0.3 + np.exp(-np.array(spells)).sum(axis=0) + rng.normal(0, 0.03, len(hours))
    times = pd.Timestamp("2024-03-04") + pd.to_timedelta(hours, unit="h")
    day = pd.DataFrame({"meter": f"{kind}_{number}", "time": times, "kW": rng.uniform(1, 9) * load})
    outage = rng.integers(5, 75)
    return day.drop(range(outage, outage + 8)) if number % 3 == 0 else day


frame = pd.concat(readings(kind, number) for kind in BUSY_SPELLS for number in range(40))
frame = frame.sample(frac=1, random_state=0, ignore_index=True)
print(frame.head())

# %%
# Each meter becomes one series, with NaN for the readings that it missed. All lie on one
# calendar, so the longest one's times serve as the axis of the pictures.

series, ids, times = series_from_frame(
    frame, id="meter", time="time", values="kW", start="shared", return_times=True
)

# %%
# Scaling makes shape count and not size. The window lets a spell move by two hours, but
# not from the night to the afternoon. Modularity chooses the number of clusters.

pipeline = Pipeline([("scale", SeriesScaler()), ("cluster", DTWKMeans(window=8, random_state=0))])
search = GridSearchCV(
    pipeline,
    {"cluster__n_clusters": [2, 3, 4, 5]},
    scoring=dtw_modularity_scorer,
    cv=[(range(len(series)), range(len(series)))],
).fit(series)
best = search.best_estimator_
print(search.best_params_)
print(pd.Series(best.predict(series), index=ids, name="cluster").sample(5, random_state=0))

# %%
# Each cluster shows its typical shape, and names a typical meter.

plot_clusters(best, series, time=max(times, key=len), ids=ids, channel_names=["scaled load"])

# %%
# The clusterer also estimates the missed readings, and the scaler brings them back to kW.

scaled = best["cluster"].fill_gaps(best["scale"].transform(series))
filled = best["scale"].inverse_transform(scaled, like=series)
plot_filled_gaps(series, filled, ids=ids, channel_names=["kW"])
plt.show()
