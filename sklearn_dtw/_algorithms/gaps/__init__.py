"""Filling gaps, and clustering series that have them. Start with `pipeline.py`."""
