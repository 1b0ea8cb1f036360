"""Filling the gaps of packed collections."""
