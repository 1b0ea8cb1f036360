"""Kernels that fill gaps."""
