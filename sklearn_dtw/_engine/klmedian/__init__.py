"""Medians, simplification and the metric closure, over packed collections."""
