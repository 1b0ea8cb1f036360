"""
Choosing the number of clusters and the window
==============================================

Inertia falls with every added cluster, so it cannot choose their number.
:func:`~sklearn_dtw.dtw_modularity_scorer` can, and the window with it. It does not reward
overfitting, so the search needs no folds.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import GridSearchCV

from sklearn_dtw import DTWKMeans, dtw_modularity_scorer
from sklearn_dtw.datasets import make_peaks
from sklearn_dtw.plot import plot_clusters

# Four classes: one or two peaks, and one or two valleys, at any time.
peaks, _ = make_peaks(150, length=60, random_state=0)
X = np.concatenate([peaks, -peaks])

counts, windows, rows = [2, 3, 4, 5, 6, 7], [None, 0.2, 0.05], range(len(X))
search = GridSearchCV(
    DTWKMeans(random_state=0),
    {"n_clusters": counts, "window": windows},
    scoring=dtw_modularity_scorer,
    cv=[(rows, rows)],
).fit(X)
print(search.best_params_)

scores = search.cv_results_["mean_test_score"].reshape(len(counts), len(windows))
figure, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
ax.plot(counts, scores, marker="o", label=[f"window={window}" for window in windows])
ax.set(xlabel="n_clusters", ylabel="modularity")
ax.legend()

# %%
# The search refits the best candidate.

plot_clusters(search.best_estimator_, X, max_series=15)
plt.show()
