"""Algorithms over packed collections. Nothing here knows scikit-learn."""
