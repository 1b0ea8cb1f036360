"""Tests of series_from_frame."""

import datetime
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from dateutil.parser import isoparse
from numpy.testing import assert_array_equal

from sklearn_dtw import series_from_frame

# A regular table must not warn that its times are irregular.
pytestmark = pytest.mark.filterwarnings("error")

nan, DAY = np.nan, pd.Timedelta(days=1)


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
    "epoch nanoseconds": 1_700_000_000_123_456_789 + np.arange(30),
    "uint64": np.arange(2**63 - 15, 2**63 + 15, dtype=np.uint64),
    "whole int64 range": np.array([step * 2**59 for step in range(-15, 15)]),
    "beyond int64": np.array([10**20 + step for step in range(30)]),
    "long decimal": np.array([Decimal(10**18 + step) for step in range(30)]),
    "count that starts like a date": 20240120 + np.arange(30),
    "month digits": dates("MS").strftime("%Y%m").astype(int),
    "day digits": dates("D").strftime("%Y%m%d").astype(int),
    "day digits as floats": dates("B").strftime("%Y%m%d").astype(float),
    "hour digits": dates("h").strftime("%Y%m%d%H").astype(int),
    "second digits": dates("20s").strftime("%Y%m%d%H%M%S").astype(int),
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
    "two offsets": pd.Index(
        isoparse(one.isoformat()) for one in dates("h", "2024-10-26 22:00", "Europe/Berlin")
    ),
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


@pytest.mark.parametrize(
    "grid", ["periods", "uint64", "long decimal", "autumn hours", "date objects", "time objects"]
)
@pytest.mark.parametrize("as_level", [False, True])
def test_arrow_columns_read_like_plain_ones(grid, as_level):
    plain = one_series(GRIDS[grid]).drop([1]).assign(id="a")[::-1]
    frame = pa.Table.from_pandas(plain).to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    series, ids = convert(frame.set_index("t") if as_level else frame, values="x")
    assert ids.tolist() == ["a"]
    assert_series(series, [[0, nan, *range(2, 30)]])


def test_arrow_periods_are_not_numbers_and_nan_is_empty():
    months = pd.Series(GRIDS["periods"][:3])
    periods = pd.arrays.ArrowExtensionArray(pa.array(months))
    assert convert(one_series([0, 0, 0]).assign(id=periods))[1].tolist() == months.tolist()
    with pytest.raises(TypeError, match=r"'x' .* Period"):
        convert(one_series([0, 1, 2]).assign(x=periods))
    with pytest.raises(ValueError, match="'t' is empty"):
        convert(one_series(pd.arrays.ArrowExtensionArray(pa.array([0, 1, nan]))))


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
        (1.7e9 + 200 * np.arange(8)).astype(np.float32),
    ],
    ids=["uneven", "fine ints", "fine floats", "stray", "visits", "fine dates", "float32"],
)
def test_irregular_times_keep_their_rows_and_warn(times):
    frame = one_series(times)[::-1]
    with pytest.warns(UserWarning, match="column 't' are irregular") as caught:
        series, _ = convert(frame)
    assert caught[0].filename == __file__
    assert_series(series, [range(len(times))])
    assert_series(convert(frame.sort_values("t"), time=None, values="x")[0], series)


def test_categorical_ids_sort_by_value_and_omit_unused_categories(table):
    table["id"] = pd.Categorical(table["id"], categories=["z", "b", "a"])
    series, ids = convert(table)
    assert ids.tolist() == ["a", "b"]
    assert_series(series, TABLE_SERIES)


@pytest.mark.parametrize("slip", ["Zo\u00eb", " zo\u00eb ", "zo\u00eb.", "zoe\u0308"])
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


def test_a_set_of_values_has_a_fixed_order(table):
    table = table.assign(**{name: number for number, name in enumerate("abcdefg")})
    assert convert(table, values=set("gfedcba"))[0][0][0].tolist() == list(range(7))


def test_id_and_time_are_no_channels_under_two_rows_of_headings(table):
    frame = table.assign(id=[1, 0, 0, 1, 0]).groupby(["id", "t"]).agg({"x": ["mean", "size"]})
    assert_series(convert(frame.reset_index())[0][1:], [[[5, 1], [6, 1]]])


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "boolean", "category", object])
def test_missing_entries_become_nan(dtype):
    frame = one_series([0, 1, 2]).assign(x=pd.Series([1, pd.NA, 0], dtype=dtype))
    assert_series(convert(frame)[0], [[1, nan, 0]])


@pytest.mark.parametrize(
    "text",
    ["id,t,x\n,,\nb,1,3\n\na,1,1\n,,\na,2,2\n", "id,t,x,,\nb,1,3,,\na,1,1,,\na,2,2,,\n"],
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


@pytest.fixture
def readings():
    return pd.DataFrame({"id": np.repeat(range(4), 10), "t": np.tile(range(10), 4), "x": 0.5})


def shuffle(frame):
    return frame.sample(frac=1, random_state=0)


HISTORIES = {
    "as read": lambda frame: frame,
    "shuffled and thinned": lambda frame: shuffle(shuffle(frame).reset_index(drop=True))[:32],
    "time by time": lambda frame: frame.sort_values("t", ignore_index=True),
    "filtered": lambda frame: frame.query("id != 1 and t > 6"),
    "concatenated": lambda frame: frame.set_axis(frame["t"].to_numpy()),
    "newest first": lambda frame: frame.set_axis(9 - frame["t"].to_numpy()),
}


@pytest.mark.parametrize("history", HISTORIES.values(), ids=HISTORIES)
@pytest.mark.parametrize("name", ["index", "row"])
def test_reset_index_does_not_add_a_channel(readings, history, name):
    frame = history(readings).reset_index(names=name)
    with pytest.raises(ValueError, match=rf"'{name}'.* row numbers.*drop=True"):
        convert(frame)
    assert convert(frame, values=[name, "x"])[0][0].shape[1] == 2


@pytest.mark.parametrize(
    "index",
    [[6, 1, 4, 5, 2], [1, 2, 2, 3, 4], [1, 2, 3, 2, 1], [100, 104, 105, 111, 120], np.arange(5.0)],
    ids=["distinct", "repeated", "up and down", "rising", "floats"],
)
def test_a_measurement_may_be_named_index(index):
    frame = one_series(range(5)).assign(index=index)
    assert_series(convert(frame)[0], [np.column_stack([range(5), index])])


def test_the_only_value_column_is_never_row_numbers():
    assert_series(convert(one_series(range(3)).rename(columns={"x": "index"}))[0], [[0, 1, 2]])


def test_long_ids_do_not_merge_as_floats():
    text = f"id,t,x\n{2**53 + 1},0,1\n,,\n{2**53},1,2\n"
    with pytest.raises(ValueError, match=r"'id' holds ids as floats.*dtype={'id': 'string'}"):
        convert(pd.read_csv(io.StringIO(text)))
    assert_series(convert(pd.read_csv(io.StringIO(text), dtype={"id": "string"}))[0], [[2], [1]])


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
        ({"x": [[1], [2], [3]]}, TypeError, "'x' .* list"),
        ({"t": [*dates("D")[:2], dates("D", tz="UTC")[2]]}, TypeError, "'t' mixes .* time zone"),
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
        ({"time": None}, ValueError, r"\['t'\] of frame hold times"),
        ({"time": None, "step": 1}, ValueError, "need a time column"),
        ({"start": "first"}, ValueError, "start must be one of 'own', 'shared'"),
        ({"step": "1h"}, ValueError, "step must be a positive number"),
        ({"step": 0}, ValueError, "step must be a positive number"),
        ({"step": 2}, ValueError, r"do not fit step, as from 9 to 10 \(series 'a'\)"),
        ({"values": ["x", "y"]}, ValueError, "no column 'y'"),
        ({"values": []}, ValueError, "no value column"),
        ({"time": "id"}, ValueError, "different columns"),
        ({"time": ["t", "x"]}, TypeError, "one column label"),
    ],
)
def test_bad_arguments(table, options, error, message):
    with pytest.raises(error, match=message):
        convert(table, **options)


def test_unusable_tables(table):
    with pytest.raises(TypeError, match="Arrow table, got str"):
        convert("readings.csv")
    with pytest.raises(TypeError, match=r"got LazyFrame.*collect"):
        convert(pl.from_pandas(table).lazy())
    with pytest.raises(ValueError, match="no rows"):
        convert(table[:0])
    with pytest.raises(ValueError, match="Several columns are named 'x'"):
        convert(table[["id", "t", "x", "x"]])


@pytest.mark.parametrize("library", [pl.from_pandas, pa.Table.from_pandas])
def test_a_long_table_of_any_library(table, library):
    series, ids = convert(library(table.assign(t=pd.Timestamp("2024") + table["t"] * DAY)))
    assert ids.tolist() == ["a", "b"]
    assert_series(series, TABLE_SERIES)


def test_several_id_columns_and_the_order_of_the_rows():
    text = "site,day,x\nb,2,4\na,10,1\n,,\nb,10,3\na,10,0\nb,2,\nb,2,5\n"
    frame = pd.read_csv(io.StringIO(text))
    series, ids, times = convert(frame, id=["site", "day"], time=None, return_times=True)
    assert ids.tolist() == [("a", 10), ("b", 2), ("b", 10)]
    assert_series(series, [[1, 0], [4, nan, 5], [3]])
    assert times[1].tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match=r"'day' is empty .* row 0"):
        convert(frame.replace(2, nan), id=["site", "day"], time=None)


EXACT = ["int8", "large int", "tenths", "ms", "h", "D", "B", "W", "28D", "MS", "ME", "QE", "YE"]
EXACT += ["spring hours", "autumn hours", "clock hours", "spring days", "local months"]
EXACT += ["local business days", "mid-month", "periods", "timedeltas", "second resolution"]


@pytest.mark.parametrize("grid", EXACT)
def test_a_shared_start_keeps_one_calendar_and_gaps_have_their_times(grid):
    whole = one_series(GRIDS[grid])
    frame = pd.concat([whole[:20].drop([1, 5, 6]), whole[12:].drop([25]).assign(id=1)])
    series, _, times = convert(frame, start="shared", return_times=True)
    first, second = np.arange(20.0), np.arange(30.0)
    first[[1, 5, 6]] = second[:12] = second[25] = nan
    assert_series(series, [first, second])
    for found in times:
        pd.testing.assert_index_equal(
            found, pd.Index(whole["t"][: len(found)]), exact=False, check_exact=False
        )
    with pytest.warns(UserWarning, match="0 starts at .* and 1 at .*start='shared'"):
        own, _ = convert(frame)
    assert_series(own, [first, second[12:]])
    assert_series(convert(frame, start="own")[0], own)


def test_series_that_follow_one_another_get_no_warning():
    frame = pd.DataFrame({"id": np.arange(60) // 10, "t": np.arange(60) - np.arange(60) // 10 * 3})
    assert [len(one) for one in convert(frame.assign(x=0.5))[0]] == [10] * 6


def test_series_on_shifted_grids_have_no_shared_calendar():
    frame = one_series([0, 10, 20, 5, 15, 25]).assign(id=[0, 0, 0, 1, 1, 1])
    with pytest.raises(ValueError, match="start='shared' finds no calendar"):
        convert(frame, start="shared")
    assert_series(convert(frame, start="shared", step=5)[0][1:], [[nan, 3, nan, 4, nan, 5]])


@pytest.mark.parametrize(
    ("grid", "step"),
    [
        ("int8", 8),
        ("tenths", 0.1),
        ("periods", 1),
        ("month digits", 1),
        ("day digits", "D"),
        ("timedeltas", np.timedelta64(90, "s")),
        ("autumn hours", datetime.timedelta(hours=1)),
        ("clock hours", "2h"),
        ("spring days", DAY),
        *[(freq, freq) for freq in ["ms", "h", "D", "B", "W", "28D", "MS", "BME", "QE", "YE"]],
    ],
)
def test_a_given_step_shows_gaps_that_the_table_does_not(grid, step):
    series, _ = convert(one_series(GRIDS[grid])[:9:2], step=step)
    assert_series(series, [[0, nan, 2, nan, 4, nan, 6, nan, 8]])


def test_a_given_daily_step_counts_weekends():
    assert len(convert(one_series(dates("B")[:6]), step="D")[0][0]) == 8


@pytest.mark.parametrize("step", [1, "soon", "-1h", -DAY])
def test_dates_need_a_step_with_a_unit(step):
    with pytest.raises(ValueError, match="step must be a positive duration"):
        convert(one_series(dates("D")), step=step)


def test_a_step_that_would_exhaust_memory_is_refused():
    with pytest.raises(ValueError, match=r"2\.51e\+09 steps"):
        convert(one_series(dates("D")), step="ms")


def panel(times, n_series=40):
    return pd.concat([one_series(times).assign(id=id) for id in range(n_series)], ignore_index=True)


def with_time(frame, row, time):
    return frame.assign(t=frame["t"].mask(frame.index == row, pd.Timestamp(time)))


def codes(base, count):
    return [base * year + part for year in (2022, 2023) for part in range(1, count + 1)]


STRETCHED = {
    "early": (with_time(panel(dates("D")), 35, "2004-03-25"), "D", r"2004-03-25.*\(series 1\)"),
    "late": (with_time(panel(dates("D")), 5, "2025-03-25"), "D", r"2025-03-25.*\(series 0\)"),
    "weeks": (panel(codes(100, 52)), 1, "202252 to 202301.*week"),
    "quarters": (panel(codes(10, 4)), 1, "20224 to 20231.*quarter"),
    "days of the year": (panel(codes(1000, 365), 1), 1, "2022365 to 2023001"),
    "finer meter": (
        pd.concat([panel(dates("h"), 5), one_series(dates("15min")).assign(id=9)]),
        "15min",
        r"\(series 9\), but a longer one .*Resample",
    ),
}


@pytest.mark.parametrize(("frame", "step", "message"), STRETCHED.values(), ids=STRETCHED)
def test_flawed_times_stretch_series_only_if_the_step_is_given(frame, step, message):
    with pytest.raises(ValueError, match=message):
        convert(frame)
    series, _ = convert(frame, step=step, start="own")
    assert np.isnan(np.concatenate(series)).any()
    assert np.isfinite(np.concatenate(series)).sum() == len(frame)


def test_a_long_outage_and_a_closed_season_are_gaps():
    days = pd.date_range("2024", periods=400)
    assert len(convert(panel(days[:60].append(days[340:]), 2))[0][0]) == 400


def test_a_repeated_daylight_saving_hour_asks_for_the_time_zone():
    clock = pd.Series(GRIDS["autumn hours"].tz_localize(None))
    with pytest.raises(ValueError, match=r"2024-10-27 02:00.*time zone.*tz_localize"):
        convert(one_series(clock))
    zoned = clock.dt.tz_localize("Europe/Berlin", ambiguous="infer")
    assert_series(convert(one_series(zoned))[0], [range(30)])
