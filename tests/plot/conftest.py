import matplotlib.pyplot as plt
import pytest


@pytest.fixture(autouse=True)
def _agg_figures():
    plt.switch_backend("Agg")
    yield
    plt.close("all")
