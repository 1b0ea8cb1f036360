"""Pictures of clusters, trees, alignments, filled gaps and coresets. They need matplotlib."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        "sklearn_dtw.plot needs matplotlib, which comes with the plot extra: "
        'pip install "sklearn_dtw[plot]"'
    ) from error

from ._alignment import plot_alignment
from ._clusters import plot_clusters
from ._coreset import plot_coreset
from ._dendrogram import plot_dendrogram
from ._gaps import plot_filled_gaps

__all__ = ["plot_alignment", "plot_clusters", "plot_coreset", "plot_dendrogram", "plot_filled_gaps"]
