"""
DTW mean against Euclidean mean
===============================

Two series have the same shape, a peak and then a valley, at different times. Averaging
them step by step cancels one's valley against the other's peak. The DTW mean averages
the steps that belong together, and keeps the shape. The picture follows Schultz's
"DTW Mean".
"""

import matplotlib.pyplot as plt
import numpy as np

from sklearn_dtw import dtw_mean
from sklearn_dtw.plot import plot_alignment


def peak_and_valley(start):
    return np.sin(2 * np.pi * np.clip((np.arange(80) - start) / 32, 0, 1))


early, late = peak_and_valley(16), 0.9 * peak_and_valley(32)

figure, axes = plt.subplots(2, 2, figsize=(9, 6), layout="constrained")

# A window of 0 forbids warping, which leaves the Euclidean distance.
for ax, window, name in zip(axes[0], [0, None], ["Euclidean", "DTW"], strict=True):
    plot_alignment(early, late, window=window, names=["early", "late"], ax=ax)
    ax.set_title(f"{name} alignment")

means = {"Euclidean": (early + late) / 2, "DTW": dtw_mean([early, late], random_state=0)}
for ax, (name, mean) in zip(axes[1], means.items(), strict=True):
    ax.plot(np.column_stack([early, late]), alpha=0.4, linewidth=5)
    ax.plot(mean, color="black")
    ax.set(title=f"{name} mean", xlabel="time step", ylabel="value")

plt.show()
