"""Benchmarks. They are no part of the package or of its tests."""
