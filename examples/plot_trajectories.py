"""
Short centres for trajectories
==============================

Noisy tracks follow three routes, each at its own changing speed, so their lengths
differ. :class:`~sklearn_dtw.DTWKLMedian` sums up each route in at most eight points.
"""

import matplotlib.pyplot as plt
import numpy as np

from sklearn_dtw import DTWKLMedian
from sklearn_dtw.plot import plot_clusters

ROUTES = [
    [(0, 0), (0, 6), (4, 8), (10, 8)],
    [(0, 0), (4, 1), (4, 5), (8, 4), (10, 8)],
    [(10, 8), (12, 3), (10, -1), (5, -2), (0, 0)],
]
rng = np.random.default_rng(0)


def travel(route):
    progress = np.cumsum(rng.exponential(size=rng.integers(40, 90)))
    corners = np.linspace(progress[0], progress[-1], len(route))
    route = route + rng.normal(0, 0.25, np.shape(route))
    track = np.column_stack([np.interp(progress, corners, axis) for axis in route.T])
    return track + rng.normal(0, 0.05, track.shape)


tracks = [travel(route) for route in ROUTES for _ in range(100)]
model = DTWKLMedian(n_clusters=3, center_length=8, random_state=0).fit(tracks)

# %%
# Given a single Axes, all clusters share it. A square marks where a centre starts.

names = ["east (km)", "north (km)"]
figure, ax = plt.subplots(figsize=(7, 6), layout="constrained")
plot_clusters(model, tracks, curve="center", trajectory=True, channel_names=names, ax=ax)
ax.set_ylim(top=11.5)  # room for the legend

# %%
# Against time, each point of a centre is a level over the steps that it typically matches.

plot_clusters(model, tracks, curve="center", channel_names=names)
plt.show()
