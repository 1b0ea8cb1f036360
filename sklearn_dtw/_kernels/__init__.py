"""Numba kernels. They validate nothing, draw nothing and start no thread."""
