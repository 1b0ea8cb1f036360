"""Tests of series_from_frame."""

import datetime
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sklearn_dtw._api.frame import series_from_frame

# A regular table must not warn that its times are irregular.
pytestmark = pytest.mark.filterwarnings("error")

nan = np.nan


def convert(frame, **options):
    return series_from_frame(frame, **{"id": "id", "time": "t", **options})


def one_series(times):
    return pd.DataFrame({"id": 0, "t": times, "x": np.arange(len(times))})


def assert_series(actual, expected):
    assert len(actual) == len(expected)
    for one, wanted in zip(actual, expected, strict=True):
        wanted = np.array(wanted, dtype=np.float64).reshape(len(wanted), -1)
        assert_array_equal(one, wanted, strict=True)


@pytest.fixture
def table():
    return pd.DataFrame({"id": list("baaba"), "t": [10, 9, 12, 9, 10], "x": [6, 1, 4, 5, 2]})


TABLE_SERIES = [[1, 2, nan, 4], [5, 6]]


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_table_with_lost_rows_gives_the_original_series(seed):
    rng = np.random.default_rng(seed)
    expected, parts = [], []
    for name in "abcdef":
        readings = rng.normal(size=(rng.integers(1, 40), 2))
        kept = rng.random(len(readings)) < 0.7
        kept[[0, -1]] = True
        readings[~kept] = nan
        readings[rng.random(readings.shape) < 0.1] = nan
        start = pd.Timestamp("2024") + pd.Timedelta(seconds=rng.integers(10**6))
        times = pd.date_range(start, periods=len(readings), freq="15min")
        parts.append(pd.DataFrame(readings).assign(id=name, t=times)[kept])
        expected.append(readings)
    frame = pd.concat(parts).sample(frac=1, random_state=seed)
    before = frame.copy()

    series, ids = convert(frame)

    assert ids.tolist() == list("abcdef")
    assert_series(series, expected)
    for one in series:
        one[:] = 0
    pd.testing.assert_frame_equal(frame, before)


def dates(freq, start="2024-03-20", tz=None):
    return pd.date_range(start, periods=30, freq=freq, tz=tz)


GRIDS = {
    "int8": np.arange(-120, 120, 8).astype(np.int8),
    "large int": 2**62 + np.arange(30),
    "nullable int": pd.array(range(30), dtype="Int64"),
    "tenths": np.cumsum(np.full(30, 0.1)),
    "float32": np.arange(30, dtype=np.float32) / 10,
    "epoch seconds": 1.7e9 + np.arange(30) / 100,
    "rounded thirds": np.round(np.arange(30) / 3, 2),
    "video milliseconds": np.round(np.arange(30) * 1000 / 30).astype(int),
    "decimal": np.array([Decimal(i) / 10 for i in range(30)]),
    "categorical": pd.Categorical(range(30), categories=range(40, -1, -1)),
    **{freq: dates(freq) for freq in ["ms", "h", "D", "B", "W", "28D", "WOM-3FRI"]},
    **{freq: dates(freq) for freq in ["MS", "ME", "BMS", "BME", "QS", "QE", "YE"]},
    "mid-month": dates("MS") + pd.Timedelta(days=14),
    "second resolution": dates("D").as_unit("s"),
    "spring hours": dates("h", "2024-03-30 22:00", "Europe/Berlin"),
    "autumn hours": dates("h", "2024-10-26 22:00", "Europe/Berlin"),
    "clock hours": dates("2h", "2024-03-30 21:00").tz_localize("Europe/Berlin"),
    "spring days": dates("D", tz="Europe/Berlin"),
    "autumn days": dates("D", "2024-10-20", "Europe/Berlin"),
    "local days in UTC": dates("D", tz="Europe/Berlin").tz_convert("UTC"),
    "local business days": dates("B", tz="Europe/Berlin"),
    "local months": dates("MS", tz="Europe/Berlin"),
    "periods": pd.period_range("2024-01", periods=30, freq="M"),
    "timedeltas": pd.timedelta_range(0, periods=30, freq="90s"),
    "date objects": dates("MS").date,
    "time objects": dates("10min").time,
}


@pytest.mark.parametrize("times", GRIDS.values(), ids=GRIDS)
@pytest.mark.parametrize("lost", [[], [1], [3, 4, 20], list(range(10, 21))])
def test_exactly_the_lost_steps_are_gaps(times, lost):
    expected = np.arange(30.0)
    expected[lost] = nan
    series, _ = convert(one_series(times).drop(lost)[::-1])
    assert_series(series, [expected])


def test_one_weekend_row_makes_weekends_part_of_the_grid():
    days = pd.to_datetime([f"2024-01-{day:02}" for day in (4, 5, 8, 6)])
    series, _ = convert(one_series(days).assign(id=[0, 0, 0, 1]))
    assert_series(series, [[0, 1, nan, nan, 2], [3]])


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([0, 10, 20, 5, 15, 35], [[0, 1, 2], [3, 4, nan, 5]]),
        ([0, 1, 2, 0, 2, 4], [[0, 1, 2], [3, nan, 4, nan, 5]]),
        ([0, 1, 2, 10**15, 10**15 + 1, 10**15 + 2], [[0, 1, 2], [3, 4, 5]]),
    ],
    ids=["offset", "coarser", "far apart"],
)
def test_series_share_a_step_but_not_a_start(times, expected):
    series, _ = convert(one_series(times).assign(id=[0, 0, 0, 1, 1, 1]))
    assert_series(series, expected)


def test_series_of_one_row():
    series, _ = convert(one_series([5, 5, 9]).assign(id=[2, 1, 0]))
    assert_series(series, [[2], [1], [0]])


@pytest.mark.parametrize(
    "times",
    [
        [0, 1, 2.5, 7.2],
        [0, 1, 2, 10**15],
        [0, 1e-300, 1],
        [0, 30, *range(60, 3000, 60)],
        pd.to_datetime(["2024-01-01", "2024-02-10", "2024-05-25"]),
        pd.to_datetime([0, 1, 10**18]),
    ],
    ids=["uneven", "fine ints", "fine floats", "stray", "visits", "fine dates"],
)
def test_irregular_times_keep_their_rows_and_warn(times):
    frame = one_series(times)[::-1]
    with pytest.warns(UserWarning, match="column 't' are irregular") as caught:
        series, _ = convert(frame)
    assert caught[0].filename == __file__
    assert_series(series, [range(len(times))])
    ranked = frame.assign(t=frame.groupby("id")["t"].rank())
    assert_series(convert(ranked)[0], series)


def test_categorical_ids_sort_by_value_and_omit_unused_categories(table):
    table["id"] = pd.Categorical(table["id"], categories=["z", "b", "a"])
    series, ids = convert(table)
    assert ids.tolist() == ["a", "b"]
    assert_series(series, TABLE_SERIES)


@pytest.mark.parametrize("slip", ["Zo\u00eb", " zo\u00eb ", "zoe\u0308"])
def test_lookalike_ids_stay_apart_and_warn(slip):
    frame = one_series([0, 1]).assign(id=["zo\u00eb", slip])
    with pytest.warns(UserWarning, match="'id' has the ids .* two series") as caught:
        _, ids = convert(frame)
    assert caught[0].filename == __file__
    assert ids.tolist() == sorted(frame["id"])


@pytest.mark.parametrize("levels", ["id", "t", ["t", "id"]])
def test_id_and_time_may_be_index_levels(table, levels):
    assert_series(convert(table.set_index(levels))[0], TABLE_SERIES)


def test_values_choose_and_order_the_channels(table):
    table = table.assign(minus=-table["x"], note="text")
    assert_series(convert(table, values="x")[0], TABLE_SERIES)
    assert_series(convert(table, values=["minus", "x"])[0][1:], [[[-5, 5], [-6, 6]]])


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "boolean", "category", object])
def test_missing_entries_become_nan(dtype):
    frame = one_series([0, 1, 2]).assign(x=pd.Series([1, pd.NA, 0], dtype=dtype))
    assert_series(convert(frame)[0], [[1, nan, 0]])


@pytest.mark.parametrize(
    "text",
    [
        "id,t,x\n,,\nb,1,3\n\na,1,1\n,,\na,2,2\n",
        "id,t,x,,\nb,1,3,,\na,1,1,,\na,2,2,,\n",
    ],
    ids=["rows", "columns"],
)
def test_empty_spreadsheet_rows_and_columns_are_skipped(text):
    series, ids = convert(pd.read_csv(io.StringIO(text)))
    assert ids.tolist() == ["a", "b"]
    assert_series(series, [[1, 2], [3]])


def test_saved_row_index_does_not_become_a_channel(table):
    frame = pd.read_csv(io.StringIO(table.to_csv()))
    with pytest.raises(ValueError, match=r"'Unnamed: 0'.*index_col=0"):
        convert(frame)
    assert_series(convert(frame, values="x")[0], TABLE_SERIES)


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        ({"t": [1, 2, 1]}, ValueError, "Rows 0 and 2 .* id=0 and t=1"),
        ({"t": [1, nan, 3]}, ValueError, "'t' is empty .* row 1"),
        ({"t": nan}, ValueError, "'t' is empty in 3"),
        ({"id": ["a", "a", None]}, ValueError, "'id' is empty .* row 2"),
        ({"id": [1, nan, 1], "t": [1, nan, 2]}, ValueError, "'id' is empty"),
        ({"t": [1, 2, np.inf]}, ValueError, "'t' has infinite"),
        ({"id": [1, "1", 2]}, TypeError, "'id' mixes"),
        ({"t": ["9", "10", "11"]}, TypeError, "'t' .* text such as '9'.*to_datetime"),
        ({"t": pd.Categorical(["9", "10", "11"])}, TypeError, "'t' .* text"),
        ({"x": ["1", "2", "3"]}, TypeError, "'x' .* text such as '1'.*to_numeric"),
        ({"x": ["1", None, "2,5"]}, TypeError, "'x' .* '2,5'.*decimal"),
        ({"x": pd.Timestamp("2024")}, TypeError, "'x' .* Timestamp"),
        ({"x": datetime.timedelta(1)}, TypeError, "'x' .* Timedelta"),
        ({"x": 1j}, TypeError, "'x' .* complex"),
    ],
)
def test_bad_column_is_named(columns, error, message):
    with pytest.raises(error, match=message):
        convert(one_series([1, 2, 3]).assign(**columns))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"id": "ID"}, ValueError, r"no column 'ID'; it has \['id', 't', 'x'\]"),
        ({"time": None}, ValueError, "no column None"),
        ({"values": ["x", "y"]}, ValueError, "no column 'y'"),
        ({"values": []}, ValueError, "no value column"),
        ({"time": "id"}, ValueError, "two different columns"),
        ({"id": ["id", "x"]}, TypeError, "one column label"),
    ],
)
def test_bad_arguments(table, options, error, message):
    with pytest.raises(error, match=message):
        convert(table, **options)


def test_unusable_tables(table):
    with pytest.raises(TypeError, match="pandas DataFrame, got str"):
        convert("readings.csv")
    with pytest.raises(ValueError, match="no rows"):
        convert(table[:0])
    with pytest.raises(ValueError, match="Several columns are named 'x'"):
        convert(table[["id", "t", "x", "x"]])
