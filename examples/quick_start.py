"""Cluster the Trace data, print the result, and save a picture in the current folder."""

import time

import numpy as np
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWKMeans
from sklearn_dtw.datasets import load_trace
from sklearn_dtw.plot import plot_clusters

PICTURE = "trace_clusters.png"

X, y = load_trace()
print(f"Trace: {len(X)} series of {X.shape[1]} steps, in {len(set(y))} classes", flush=True)

start = time.perf_counter()
model = DTWKMeans(n_clusters=4, random_state=0).fit(X)
seconds = time.perf_counter() - start
agreement = adjusted_rand_score(y, model.labels_)

print("Cluster sizes:", ", ".join(map(str, np.bincount(model.labels_))))
print(f"Inertia:       {model.inertia_:.1f}")
print(f"Agreement:     {agreement:.2f} with the true classes (adjusted Rand index; 1 is perfect)")
print(f"Time:          {seconds:.2f} s (a first run also compiles the kernels)")

plot_clusters(model, X)[0, 0].figure.savefig(PICTURE, dpi=120)
print(f"Picture:       {PICTURE}")
