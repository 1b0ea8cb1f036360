"""Solving many small linear systems."""

import numpy as np

from ..._kernels.gaps.systems import substitute


def solve_positive(systems: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Solve symmetric, positive definite systems (n, m, m) for targets (n, m).

    NumPy's `solve` takes twice as long, and SciPy's holds the GIL.
    """
    solutions = np.array(targets, order="C")
    substitute(np.ascontiguousarray(np.linalg.cholesky(systems.mT)), solutions)
    return solutions
