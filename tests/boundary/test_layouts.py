"""A table's structure decides whether it is read as it is, or refused with a line that mends it."""

import calendar
import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from entry_points import CLUSTERERS, ESTIMATORS, EVERYTHING, outcome
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd
from sklearn_dtw._boundary.series import read_series

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore:A coreset of", "ignore:Could not infer", "ignore:.* time step"
)

X = np.random.default_rng(0).normal(size=(30, 24)).cumsum(axis=1).round(2)
DAYS, HOURS = pd.date_range("2020-01-22", periods=30), pd.date_range("2024", periods=24, freq="h")
MONTHS = pd.date_range("2020", periods=24, freq="MS")
US_DATES = [f"{day.month}/{day.day}/20" for day in DAYS[:24]]
WIDE = pd.DataFrame(X).add_prefix("h")
LONG = pd.DataFrame({"shop": np.repeat(range(30), 24), "t": np.tile(range(24), 30), "x": X.ravel()})
DATED = LONG.assign(t=np.tile(HOURS, 30))


def wide(columns, index=None):
    return pd.DataFrame(X[:, : len(columns)], index, columns, copy=True)


def numbered(pattern, first=0):
    return [pattern.format(number) for number in range(first, first + 24)]


def assert_reads_x(data):
    series = read_series(data).series.padded()[:, :, 0]
    assert_array_equal(series, X[:, : series.shape[1]])


AXES = {
    "positions": (range(24), "padding", range(24)),
    "positions from one": (numbered("{}", 1), "padding", range(1, 25)),
    "hours": (numbered("h{}"), "unclear", range(24)),
    "a day from six": ([f"Hour {(6 + h) % 24}" for h in range(24)], "unclear", np.r_[6:24, :6]),
    "office hours": (pd.Index(range(8, 19), name="hour"), "unclear", range(8, 19)),
    "lags": (["t-2", "t-1", "t"], "unclear", None),
    "around an event": ([f"t{step:+}" for step in range(-3, 3)], "unclear", range(-3, 3)),
    "clock": (numbered("{:02}:00"), "missing", range(24)),
    "twelve hours": (HOURS.strftime("%I %p"), "missing", range(24)),
    "time objects": (HOURS.time, "missing", range(24)),
    "spans": ([f"{h}:00-{h + 1}:00" for h in range(24)], "missing", None),
    "durations": (HOURS - HOURS[0], "missing", None),
    "weekdays": (calendar.day_name[:], "missing", None),
    "fiscal year": (np.roll(calendar.month_abbr[1:], -3), "missing", None),
    "years": (range(1990, 2014), "missing", range(1990, 2014)),
    "years in text": (numbered("gdp{}", 1990), "missing", range(1990, 2014)),
    "quarters": (pd.period_range("2020", periods=24, freq="Q"), "missing", None),
    "date times": (HOURS, "missing", HOURS),
    "zoned": (HOURS.tz_localize("Asia/Tokyo"), "missing", HOURS),
    "two rows": (pd.MultiIndex.from_product([["load"], HOURS]), "missing", HOURS),
    "month first": (US_DATES, "missing", DAYS[:24]),
    "day first": (DAYS[:24].strftime("%d.%m.%y"), "missing", DAYS[:24]),
    "digits": (DAYS[:24].strftime("%Y%m%d").astype(int), "missing", DAYS[:24]),
    "months": (MONTHS.strftime("%b-%y"), "missing", MONTHS),
    "first days": (MONTHS.strftime("%d/%m/%Y"), "missing", MONTHS),
    "days or months": (MONTHS[:12].strftime("%d/%m/%Y"), "missing", None),
}


@pytest.mark.parametrize(("columns", "trailing_nan", "times"), AXES.values(), ids=AXES)
def test_headings_give_the_times_and_the_meaning_of_trailing_nan(columns, trailing_nan, times):
    for index in None, DAYS, DAYS.astype(str), pd.MultiIndex.from_product([range(5), DAYS[:6]]):
        assert_reads_x(wide(columns, index))
    frame = wide(columns)
    assert_array_equal(read_series(frame).times, times)
    frame.iloc[3, -1] = np.nan
    if trailing_nan == "unclear":
        with pytest.warns(UserWarning, match="Row 3 .* ends in NaN.*trailing_nan='missing'"):
            data = read_series(frame, trailing_nan="auto")
    else:
        data = read_series(frame, trailing_nan="auto", gap_advice=None)
    assert data.gappy.tolist() == [3] * (trailing_nan == "missing")


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("step", [None, "scaler", "sampler"])
@pytest.mark.parametrize("name", CLUSTERERS)
def test_dates_make_trailing_nan_a_gap_behind_any_step(name, step, output):
    frame = wide(HOURS)
    frame.iloc[::4, -9:] = np.nan

    def distances(X, **options):
        first = ESTIMATORS[step](**options if step == "sampler" else {}) if step else "passthrough"
        pipeline = make_pipeline(first, CLUSTERERS[name](2, **options)).set_output(transform=output)
        return np.asarray(pipeline.fit(X).transform(X))

    assert_array_equal(distances(frame), distances(frame.to_numpy(), trailing_nan="missing"))
    assert_array_equal(distances(frame, trailing_nan="padding"), distances(frame.to_numpy()))


def test_a_coreset_keeps_the_gaps_at_the_ends_of_its_rows():
    frame = wide(HOURS)
    frame.iloc[::2, -9:] = np.nan
    coreset = sd.DTWCoresetSampler(2).fit(frame).coreset_
    assert np.isfinite(CLUSTERERS["mm"](2).fit(coreset).fill_gaps(coreset)).all()


@pytest.mark.parametrize("pattern", ["{}", "A-2020-{}", "1-{}-3", "10.0.0.{}", "2020{:02}"])
def test_ids_with_digits_are_no_dates(pattern):
    assert_reads_x(wide(numbered("V{}"), [pattern.format(row + 2) for row in range(30)]))


def parquet_column():
    file = io.BytesIO()
    pd.DataFrame({"s": np.dstack([X, -X]).tolist()}).to_parquet(file)
    return pd.read_parquet(file)["s"]


KEYS, CUBE = [f"m{row}" for row in range(30)], np.dstack([X, -X])
ACCEPTED = {
    "dict": (dict(zip(KEYS, X, strict=True)), KEYS, None),
    "groupby": (LONG.groupby("shop")["x"], range(30), None),
    "dated groupby": (DATED.set_index("t").groupby("shop")[["x"]], range(30), HOURS),
    "dated Series": ([pd.Series(x, HOURS) for x in X], None, HOURS),
    "rows of a table": ([row for _, row in wide(US_DATES).iterrows()], None, DAYS[:24]),
    "frames": ([pl.DataFrame({"a": x, "b": -x}) for x in X], None, None),
    "Parquet": (parquet_column(), range(30), None),
    "Arrow lists": (pa.array(CUBE.tolist()), None, None),
    "polars arrays": (pl.Series(X), None, None),
    "indexed": (wide(range(24), KEYS), KEYS, range(24)),
    "xarray": (xr.DataArray(X, {"meter": KEYS, "time": HOURS}), KEYS, HOURS),
    "xarray channels": (xr.DataArray(CUBE, dims=("a", "time", "c")), range(30), range(24)),
}


@pytest.mark.parametrize(("data", "ids", "times"), ACCEPTED.values(), ids=ACCEPTED)
def test_other_forms_are_read_with_their_ids_and_times(data, ids, times):
    assert_reads_x(data)
    read = read_series(data)
    assert_array_equal(read.ids, ids)
    assert_array_equal(read.times, times)
    for name in EVERYTHING:
        labels = np.arange(30) % 2
        found, plain = (outcome(name, one, labels=labels) for one in (data, list(read.series)))
        for key in found.keys() & {"labels", "score", "distances"}:
            assert_array_equal(found[key], plain[key])


def from_text(text):
    return pd.read_csv(io.StringIO(text))


MENDED = {
    "strays": WIDE.assign(Lat=0.5, CustomerID=np.arange(30) ** 2),
    "a stray beside the ids": wide(US_DATES, pd.Index(KEYS, name="id")).assign(Long=0.5),
    "a stray in polars": pl.from_pandas(WIDE.assign(name="a")),
    "a stray in Arrow": pa.table(WIDE.assign(total=1)),
    "saved row numbers": from_text(WIDE.to_csv()),
    "dates down the rows": pd.DataFrame(X.T, HOURS).add_prefix("sensor_"),
    "days down unnamed columns": pd.DataFrame(X.T, DAYS[:24]),
    "long ids as headings": pd.DataFrame(X.T, HOURS, range(200_001, 200_031)),
    "text dates down the rows": pd.DataFrame(X.T, US_DATES, KEYS),
    "a pivot the wrong way": LONG.pivot(index="t", columns="shop", values="x"),
    "a column of dates": pd.DataFrame(X.T, HOURS, KEYS).reset_index(),
    "a column of dates in polars": pl.DataFrame(X.T).with_columns(when=pl.Series(HOURS)),
    "numbers in text order": WIDE.sort_index(axis=1),
    "dates in text order": wide(MONTHS.strftime("%B %Y")).sort_index(axis=1),
    "nested": pl.DataFrame({"load": X, "shop": range(30)}),
    "lazy": pl.from_pandas(WIDE).lazy(),
    "xarray by time": xr.DataArray(X.T, {"time": HOURS, "meter": KEYS}),
    "xarray in aeon's order": xr.DataArray(X[:, None], dims=("meter", "channel", "time")),
}


@pytest.mark.parametrize("data", MENDED.values(), ids=MENDED)
def test_the_line_in_the_message_mends_the_table(data):
    for name in EVERYTHING:
        with pytest.raises((TypeError, ValueError)) as caught:
            outcome(name, data, labels=np.arange(30) % 2)
    line = re.search(r"(?:ass|as in) (X[.\[].*?)\.( |$)", str(caught.value))[1]
    assert_reads_x(eval(line, {"X": data, "pandas": pd}))


def groups(frame, columns):
    return [group[columns] for _, group in frame.groupby("shop")]


REFUSED = {
    "long": (LONG.sample(frac=1, random_state=0), r"\['t'\].*series_from_frame"),
    "panel": (LONG.set_index(["shop", "t"]), "series_from_frame"),
    "unnamed panel": (pd.concat(dict(enumerate(map(pd.DataFrame, CUBE)))), "series_from_frame"),
    "years down the rows": (wide(list("abc"), range(1990, 2020)), r"X\.T\b"),
    "a count among names": (wide(list("abc")).assign(n=range(30)), r"\['n'\]"),
    "semicolons": (from_text(WIDE.to_csv(sep=";", decimal=",")), "sep=';'"),
    "tabs": (pd.read_csv(io.StringIO(WIDE.to_csv(sep="\t")), index_col=0), "separator"),
    "no header": (from_text(WIDE.to_csv(header=False, index=False)), "header=None"),
    "a title": (from_text("Load" + "," * 23 + "\n" + WIDE.to_csv(index=False)), "skiprows"),
    "two channels": (LONG.assign(y=1.0).pivot(index="shop", columns="t"), r"'y'.*numpy\.stack"),
    "weekdays by name": (wide(sorted(calendar.day_abbr)), "out of order"),
    "repeated headings": (WIDE[["h0", "h1", "h1"]], "repeats a heading"),
    "mixed headings": (wide(["0", 1, 2]), r"rename\(columns=str\)"),
    "groups with time": (groups(LONG.rename(columns={"t": "k"}), ["k", "x"]), r"columns=\['k'\]"),
    "groups with an id": (groups(LONG, ["x", "shop"]), r"columns=\['shop'\]"),
    "groups with dates": (groups(DATED, ["t", "x"]), "'t' of Row 0"),
    "a whole groupby": (LONG.groupby("shop"), r"\['shop', 't'\]"),
    "a list of a groupby": (list(LONG.groupby("shop")["x"]), "Row 0 .* groupby"),
    "unsorted groups": (DATED[::-1].set_index("t").groupby("shop")["x"], "sort_index"),
    "channels by dates": ([pd.DataFrame(x.T, columns=HOURS) for x in CUBE], r"Row 0 .*\.T\b"),
    "rows with a stray": ([row for _, row in WIDE.assign(Lat=1.0).iterrows()], "'Lat'"),
    "unequal channels": ([[[1, 2], [3]], [[1, 2], [3, 4]]], "Row 0 .* unequal sizes"),
    "unequal in aeon's order": ([X[:1], X[:1, :20]], r"Row 1 .*x\.T"),
    "a Dataset": (xr.Dataset({"x": (("meter", "time"), X)}), "to_dataarray"),
}


@pytest.mark.parametrize(("data", "message"), REFUSED.values(), ids=REFUSED)
def test_an_ambiguous_layout_is_refused_by_its_cause_before_the_fit(data, message, monkeypatch):
    monkeypatch.setattr("sklearn_dtw._engine.metric.Metric.for_kernels", None)
    for name in EVERYTHING:
        with pytest.raises((TypeError, ValueError), match=message):
            outcome(name, data, labels=np.arange(30) % 2)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_one_series_and_swapped_axes_get_their_hint_at_fit_and_later(name):
    make = ESTIMATORS[name]
    for one in X[0][:, None], pd.DataFrame(CUBE[0], columns=["lat", "long"]):
        with pytest.warns(UserWarning, match=r"one series, pass \[X\]"):
            make().fit(one)
    model = make().fit(CUBE)
    with pytest.raises(ValueError, match=r"goes in as \[X\]"):
        model.transform(CUBE[0])
    with pytest.raises(ValueError, match=r"X\.transpose\(0, 2, 1\)"):
        model.transform(CUBE[:, :5].transpose(0, 2, 1))
    with pytest.raises(ValueError, match=r"goes in as \[X\]"):
        make().fit(X).transform(X[0, :9, None])


def test_one_series_may_not_bring_its_time_column():
    frame = pd.DataFrame({"time": np.arange(24) / 10, "x": X[0]})
    with pytest.raises(ValueError, match=r"\['time'\] of x"):
        sd.dtw(frame, frame)
    assert sd.dtw(frame.set_index("time"), X[0]) == 0
