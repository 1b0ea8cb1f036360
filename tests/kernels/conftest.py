import pytest

from sklearn_dtw._engine import aligned_sums, distances, nearest, neighbors, pairwise


@pytest.fixture(scope="module", autouse=True)
def small_jobs_count_as_large():
    """Send inputs that the naive routines can follow down the routes for large ones."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(aligned_sums, "_FEWEST_FLOAT32_CELLS", 0)
        patch.setattr(pairwise, "_FEWEST_FLOAT32_CELLS", 0)
        patch.setattr(distances, "_LISTED_PAIR_CELLS", 100)
        patch.setattr(nearest, "_FEWEST_CELLS_IN_ALL", 0)
        patch.setattr(nearest, "_RUN_ROWS", 30)
        patch.setattr(nearest, "_RUN_ROWS_A_CENTER", 1)
        patch.setattr(neighbors, "_FEWEST_QUERIES_TO_ORDER", 4)
        patch.setattr(neighbors, "_FEWEST_REFERENCES", 2)
        patch.setattr(neighbors, "_FIRST_VECTORS", 1)
        yield
