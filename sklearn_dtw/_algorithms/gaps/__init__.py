"""Filling gaps, and clustering series that have them."""
