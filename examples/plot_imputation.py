"""
Filling gaps
============

Half of the Trace series lose 40 steps in a row, and three methods fill them in. A
straight line misses whatever happened inside the gap. A clusterer's ``fill_gaps`` borrows
the shape of the series' cluster, and :class:`~sklearn_dtw.DTWImputer` that of similar
series.
"""

import matplotlib.pyplot as plt
import numpy as np

from sklearn_dtw import DTWImputer, DTWKMeans
from sklearn_dtw.datasets import load_trace
from sklearn_dtw.plot import plot_filled_gaps

truth, y = load_trace()
truth = truth[:, :, 0]
steps = np.arange(truth.shape[1])
rng = np.random.default_rng(0)

X = truth.copy()
for series in X[::2]:
    start = rng.integers(10, len(steps) - 50)
    series[start : start + 40] = np.nan
gaps = np.isnan(X)


def interpolate(series):
    known = ~np.isnan(series)
    return np.interp(steps, steps[known], series[known])


fillings = {
    "Linear interpolation": np.array([interpolate(series) for series in X]),
    "DTWKMeans.fill_gaps": DTWKMeans(n_clusters=4, random_state=0).fit(X).fill_gaps(X),
    "DTWImputer": DTWImputer(random_state=0).fit_transform(X),
}

# %%
# The errors are root mean squares over all gaps. The picture shows, for three of the
# classes, the gap in which the true values vary most. Across a flat stretch, a straight
# line does about as well.

variation = np.ma.masked_array(truth, ~gaps).std(axis=1).filled(0)
eventful = [np.argmax(variation * (y == label)) for label in (1, 2, 3)]
ids = [f"Row {row}" for row in eventful]

columns = plt.figure(figsize=(11, 7), layout="constrained").subfigures(1, 3)
for column, (name, filled) in zip(columns, fillings.items(), strict=True):
    error = np.sqrt(np.mean((filled - truth)[gaps] ** 2))
    print(f"{name:<22} error {error:.3f}")
    column.suptitle(f"{name}: error {error:.2f}", fontweight="bold")
    axes = column.subplots(3)
    plot_filled_gaps(X[eventful], filled[eventful], truth=truth[eventful], ids=ids, ax=axes)

plt.show()
