"""The colours of clusters, which are the same in every picture."""

from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.colors import to_rgb


def distinct_colors(count: int) -> list[Any]:
    """Follow the style's colours if there are enough, for a legend must not repeat one."""
    if count <= len(rcParams["axes.prop_cycle"].by_key().get("color", [])):
        return [f"C{number}" for number in range(count)]
    return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)))


def darker(color: Any) -> Any:
    return tuple(0.7 * part for part in to_rgb(color))
