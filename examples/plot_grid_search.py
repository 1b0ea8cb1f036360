"""
Choosing the number of clusters
===============================

Inertia falls with every added cluster, so it cannot choose their number.
:func:`~sklearn_dtw.dtw_silhouette_scorer` can. Always shuffle the folds: these rows are
sorted by class, as many files are, so unshuffled folds would each hold other classes.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import GridSearchCV, KFold

from sklearn_dtw import DTWKMeans, dtw_silhouette_scorer
from sklearn_dtw.datasets import make_peaks
from sklearn_dtw.plot import plot_clusters

# Four classes: one or two peaks, and one or two valleys.
peaks, y = make_peaks(100, length=60, random_state=0)
peaks = peaks[np.argsort(y)]
X = np.concatenate([peaks, -peaks])

candidates = [2, 3, 4, 5, 6, 7]
search = GridSearchCV(
    DTWKMeans(random_state=0),
    {"n_clusters": candidates},
    scoring=dtw_silhouette_scorer,
    cv=KFold(n_splits=3, shuffle=True, random_state=0),
).fit(X)
print(search.best_params_)

results = search.cv_results_
figure, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
ax.errorbar(candidates, results["mean_test_score"], results["std_test_score"], marker="o")
ax.set(xlabel="n_clusters", ylabel="silhouette of held-out series")

# %%
# The search refits the best candidate on all rows.

plot_clusters(search.best_estimator_, X, max_series=15)
plt.show()
