"""Tables as users hold them give the result of clean data, or an error that says why not."""

import importlib
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from entry_points import ESTIMATORS, EVERYTHING, assert_same, outcome
from numpy.testing import assert_array_equal

import sklearn_dtw as sd

TABLES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}
each_table = pytest.mark.parametrize("table_of", TABLES.values(), ids=TABLES)
each_entry_point = pytest.mark.parametrize("name", EVERYTHING)


@pytest.fixture
def steps(rng):
    return {f"t{step}": rng.random(6) for step in range(8)}


@each_table
@each_entry_point
def test_a_table_of_any_library_is_its_array(name, table_of, steps):
    X, labels = np.column_stack(list(steps.values())), np.arange(6) % 2
    assert_same(outcome(name, table_of(steps), labels=labels), outcome(name, X))


@pytest.mark.parametrize(
    "column_of",
    [pl.Series, pa.array, partial(pd.Series, dtype=pd.ArrowDtype(pa.list_(pa.float64())))],
)
def test_a_column_of_lists_is_a_collection(column_of):
    X = [[0.0, 1.0], [0.0, 0.0, 4.0], [2.0]]
    assert_array_equal(sd.pairwise_dtw(column_of(X)), sd.pairwise_dtw(X))


@each_table
def test_dates_are_not_read_as_numbers(table_of, steps):
    dated = table_of({"when": [datetime(2020, 1, day) for day in range(1, 7)]} | steps)
    for X in dated, [dated]:
        with pytest.raises(ValueError, match=r"'when'.*real numbers"):
            sd.pairwise_dtw(X)


@each_table
@pytest.mark.parametrize("key", ["id", "index", "Unnamed: 0", "Lat", "CustomerID"])
def test_an_id_is_not_read_as_a_time_step(key, table_of, steps):
    table = table_of({key: np.arange(6)} | steps)
    for name in EVERYTHING:
        with pytest.raises(ValueError, match=rf"'{key}'\] beside the steps 't0' to 't7'"):
            outcome(name, table)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_columns_in_another_order_than_at_fit_are_refused(name, rng):
    frames = [pd.DataFrame(x, columns=["a", "b"]) for x in rng.random((6, 5, 2))]
    with pytest.raises(ValueError, match="another order: 'b' stands in the place of 'a'"):
        ESTIMATORS[name]().fit(frames).transform([frame[["b", "a"]] for frame in frames])
    table = pd.DataFrame(rng.random((6, 5)))
    with pytest.raises(ValueError, match="another order: '4' stands in the place of '0'"):
        ESTIMATORS[name]().fit(table).transform(table.iloc[:, ::-1])


def test_channels_in_two_orders_are_refused(rng):
    frame = pd.DataFrame(rng.random((5, 2)), columns=["a", "b"])
    swapped = frame[["b", "a"]]
    with pytest.raises(ValueError, match="Row 1 of X has the columns of an earlier row in another"):
        sd.pairwise_dtw([frame, swapped])
    with pytest.raises(ValueError, match="y has the columns of x in another order"):
        sd.dtw(frame, swapped)
    assert sd.dtw(frame, frame.add_prefix("other_")) == 0


def test_one_series_in_the_place_of_many_gets_a_warning(rng):
    X = rng.random((6, 5, 1))
    calls = sd.DTWKMeans(2).fit(X).predict, ESTIMATORS["neighbors"]().fit(X).transform
    for call in *calls, partial(sd.pairwise_dtw, X), partial(sd.pairwise_dtw, Y=X):
        with pytest.warns(UserWarning, match=r"5 series of one step.*pass \[[XY]\]"):
            call(X[0])


@pytest.mark.parametrize("X", [{"a": [1, 2]}.values(), iter([[1, 2]]), {(1, 2)}])
def test_a_container_without_rows_says_what_to_pass(X):
    with pytest.raises(TypeError, match="must be an array or a list"):
        sd.pairwise_dtw(X)


def test_a_series_made_of_masked_steps_keeps_its_mask():
    steps = list(np.ma.masked_equal([[1, 2], [3, 4], [-999, -999]], -999))
    assert sd.dtw(steps, [[1, 2], [3, 4]]) == 0


def test_an_array_that_could_be_lazy_but_is_not_is_read(rng):
    class LikeXarray(np.ndarray):
        def __dask_graph__(self):
            return None

    importlib.import_module("dask")  # without it, nothing is taken for lazy
    X = rng.random((3, 4))
    assert_array_equal(sd.pairwise_dtw(X.view(LikeXarray)), sd.pairwise_dtw(X))


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_dated_headings_keep_their_text(zone, unit, rng):
    dates = pd.date_range("2024-03-30", periods=6, freq="11h", tz=zone, unit=unit)
    scaler = sd.SeriesScaler().fit(pd.DataFrame(rng.random((3, 6)), columns=dates))
    assert scaler.get_feature_names_out().tolist() == [str(date) for date in dates]
