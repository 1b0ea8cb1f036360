"""The part of solving by Cholesky's factors that NumPy lacks."""

import numpy as np

from ..jit import kernel


@kernel
def substitute(factors: np.ndarray, x: np.ndarray) -> None:
    """Turn each row of `x` into the solution of ``factor @ factor.T @ solution = row``."""
    size = x.shape[1]
    for index in range(len(x)):
        for row in range(size):
            total = x[index, row]
            for column in range(row):
                total -= factors[index, row, column] * x[index, column]
            x[index, row] = total / factors[index, row, row]
        for row in range(size - 1, -1, -1):
            x[index, row] = value = x[index, row] / factors[index, row, row]
            for column in range(row):
                x[index, column] -= factors[index, row, column] * value
