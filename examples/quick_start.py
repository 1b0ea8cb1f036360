"""Find the groups in the Trace data, print a report, and save a picture in the current folder."""

from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWSpectralClustering
from sklearn_dtw.datasets import load_trace
from sklearn_dtw.plot import plot_clusters

PICTURE = "trace_clusters.png"

X, y = load_trace()
print(f"Trace: {len(X)} series of {X.shape[1]} steps. A first run compiles kernels.", flush=True)

model = DTWSpectralClustering(n_clusters="auto", random_state=0).fit(X)
agreement = adjusted_rand_score(y, model.labels_)
print(f"Found {model.n_clusters_} clusters; the data has {len(set(y))} classes.")
print(f"Agreement with them: {agreement:.2f} (adjusted Rand index; 1 is perfect)")

plot_clusters(model, X)[0, 0].figure.savefig(PICTURE, dpi=120)
print(f"Picture: {PICTURE}")
