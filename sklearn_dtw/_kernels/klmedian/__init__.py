"""Kernels of (k,l)-median: medians, simplification and the metric closure."""
