"""
Storm tracks across the date line
=================================

Longitude jumps from 180 to -180 at the date line, so two storms on either side of it seem
a world apart. As points in space they are neighbours. The tracks are simulated, and differ
in length and speed.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import DTWKMedoids
from sklearn_dtw.plot import plot_clusters

# Longitudes, counted eastwards past 180, and latitudes along each route.
ROUTES = [
    [(186, 9), (170, 11), (155, 14), (138, 17)],
    [(186, 13), (168, 20), (166, 32), (190, 44)],
    [(215, 12), (200, 14), (188, 20), (184, 30)],
]
rng = np.random.default_rng(0)


def storm(route):
    corners = route + rng.normal(0, [4, 1.5]) + rng.normal(0, 1.5, (4, 2))
    progress = np.cumsum(rng.gamma(4, size=rng.integers(15, 50)))
    curve = np.polynomial.polynomial.polyfit(np.linspace(0, 1, 4), corners, 3)
    longitude, latitude = np.polynomial.polynomial.polyval(progress / progress[-1], curve)
    return np.column_stack([(longitude + 180) % 360 - 180, latitude])  # as files hold them


kinds = np.arange(150) % 3
tracks = {f"Storm {number}": storm(ROUTES[kind]) for number, kind in enumerate(kinds, 1)}

# %%
# Each position becomes a point on the globe, in kilometres. Without a penalty, only a
# storm's path counts, and not how long it takes.


def in_space(track):
    longitude, latitude = np.radians(track).T
    across = np.cos(latitude)
    x, y, z = across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)
    return 6371 * np.column_stack([x, y, z])


points = {name: in_space(track) for name, track in tracks.items()}
for name, X in [("Longitude and latitude", tracks), ("Points in space", points)]:
    labels = DTWKMedoids(3, penalty=0, random_state=0).fit_predict(X)
    print(f"{name}: adjusted Rand index {adjusted_rand_score(kinds, labels):.2f}")

# %%
# ``plot_clusters`` takes plain labels, so the clusters that were found in space can be drawn on
# a map. This one is centred on the Pacific, where the tracks do not cross its edge.

on_map = {name: np.column_stack([t[:, 0] % 360, t[:, 1]]) for name, t in tracks.items()}
figure, ax = plt.subplots(figsize=(9, 5), layout="constrained")
plot_clusters(labels, on_map, trajectory=True, channel_names=["degrees east", "latitude"], ax=ax)
ax.axvline(180, color="0.4", linestyle=":")
ax.text(181, 0.02, "date line", color="0.4", transform=ax.get_xaxis_transform())
plt.show()
