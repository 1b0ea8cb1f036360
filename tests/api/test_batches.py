"""A row's result does not depend on its batch, in any Pipeline of our steps and any form."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from entry_points import CLUSTERERS, padded
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd

pytestmark = [
    pytest.mark.filterwarnings("ignore:A coreset of"),
    pytest.mark.filterwarnings("ignore:.* ends in NaN"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore::sklearn_dtw.DroppedWeightsWarning"),
]

WIDTH = 12
DAYS = pd.date_range("2024", periods=WIDTH)


def table(rows):
    return padded([*rows, np.zeros(WIDTH)])[:-1]


def long_table(rows):
    return pd.concat({id: pd.DataFrame({"x": row}) for id, row in enumerate(rows)}).groupby(level=0)


FORMS = {
    "list": list,
    "nested lists": lambda rows: [row.tolist() for row in rows],
    "two channels": lambda rows: [np.column_stack([row, row**2]) for row in rows],
    "dict": lambda rows: dict(enumerate(rows)),
    "groupby": lambda rows: long_table(rows)["x"],
    "pandas column": pd.Series,
    "polars column": lambda rows: pl.Series([row.tolist() for row in rows]),
    "Arrow column": pa.array,
    "frames": lambda rows: [pd.DataFrame({"x": row}, DAYS[: len(row)]) for row in rows],
    "2-D": table,
    "3-D": lambda rows: table(rows)[..., None],
    "positions": lambda rows: pd.DataFrame(table(rows)),
    "hours": lambda rows: pd.DataFrame(table(rows)).add_prefix("h"),
    "dates": lambda rows: pd.DataFrame(table(rows), columns=DAYS),
    "polars dates": lambda rows: pl.DataFrame(table(rows), list(DAYS.astype(str)), orient="row"),
    "xarray": lambda rows: xr.DataArray(table(rows), dims=("id", "time"), coords={"time": DAYS}),
}
TRAILING = st.sampled_from(["auto", "padding", "missing"])
STEPS = st.one_of(
    st.builds(sd.SeriesScaler, st.booleans()),
    st.builds(partial(sd.DTWImputer, random_state=0), trailing_nan=TRAILING),
    st.builds(
        partial(sd.DTWCoresetSampler, 2, coreset_size=9, random_state=0), trailing_nan=TRAILING
    ),
    st.builds(sd.DTWSimplifier, st.sampled_from([3, 7, 20])),
)
LAST_STEPS = st.one_of(
    st.just("passthrough"),
    st.builds(sd.DTWKNeighborsTransformer, st.just(2)),
    *[st.builds(partial(make, 2), trailing_nan=TRAILING) for make in CLUSTERERS.values()],
)


def draw_rows(rng, count, lengths, with_gaps):
    rows = [rng.normal(size=rng.choice(lengths)).cumsum() for _ in range(count)]
    for row in rows:
        row[-1] = rng.choice([row[-1], np.nan])
        row[2] = rng.choice([row[2], np.nan]) if with_gaps else row[2]
    return rows


def rows_of(result):
    if sparse.issparse(result):
        return result.toarray()
    return result.to_numpy() if isinstance(result, pd.DataFrame | pl.DataFrame) else list(result)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(
    steps=st.lists(STEPS, min_size=1, max_size=3),
    last=LAST_STEPS,
    output=st.sampled_from(["default", "pandas", "polars"]),
    seed=st.integers(0, 2**16),
)
def test_a_row_alone_equals_that_row_in_any_batch(form, steps, last, output, seed):
    rng, pipeline = np.random.default_rng(seed), make_pipeline(*steps, last)
    if not isinstance(last, sd.DTWKNeighborsTransformer):  # its graph is no table
        pipeline.set_output(transform=output)
    needs_whole = sd.DTWSimplifier, sd.DTWKNeighborsTransformer
    with_gaps = not any(isinstance(step, needs_whole) for step in [*steps, last])
    lengths = [WIDTH] if seed % 2 else [6, 9, WIDTH]
    pipeline.fit(form([np.arange(WIDTH) / 2.5, *draw_rows(rng, 13, lengths, with_gaps)]))
    rows = draw_rows(rng, 4, [5, 5, 8, WIDTH], with_gaps)
    alone = [rows_of(pipeline.transform(form([row])))[0] for row in rows]
    for batch in [0, 1, 2, 3], [3, 0], [1, 1]:
        results = rows_of(pipeline.transform(form([rows[row] for row in batch])))
        for row, result in zip(batch, results, strict=True):
            assert_allclose(result, alone[row], rtol=1e-12, atol=1e-12, strict=True)


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_a_pipeline_fitted_on_a_list_takes_any_length(output, rng):
    rows = list(
        np.repeat([np.sin(np.arange(9)), np.arange(9)], 5, axis=0) + rng.random((10, 9)) / 9
    )
    steps = sd.SeriesScaler(), sd.DTWImputer(), CLUSTERERS["mm"](2)
    pipeline = make_pipeline(*steps).set_output(transform=output).fit(rows)
    assert_array_equal(pipeline.predict([np.repeat(row, 2) for row in rows]), steps[-1].labels_)


@pytest.mark.parametrize("form", [list, table])
@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("between", ["passthrough", sd.SeriesScaler()], ids=["next", "scaler"])
def test_the_imputer_does_not_fill_the_padding_of_the_simplifier(form, output, between, rng):
    pipeline = make_pipeline(sd.DTWSimplifier(10), between, sd.DTWImputer())
    pipeline.set_output(transform=output).fit(form([rng.random(n) for n in (5, 6, 7, 7)]))
    for lengths in [5], [7], [5, 7], [7, WIDTH]:
        results = rows_of(pipeline.transform(form([rng.random(n) for n in lengths])))
        assert [np.isfinite(row).sum() for row in results] == [min(n, 10) for n in lengths]


def test_a_result_for_a_list_is_an_ordinary_array_that_is_still_read_as_a_list(rng):
    scaled = sd.SeriesScaler().fit_transform(list(rng.random((6, 5))))
    assert repr(scaled) == repr(np.asarray(scaled))
    assert type(scaled.sum()) is np.float64
    assert b"sklearn_dtw." not in pickle.dumps(scaled)
    for copy in scaled[:4], 2 * scaled, pickle.loads(pickle.dumps(scaled)):
        assert not hasattr(sd.DTWKMeans(2).fit(copy), "n_features_in_")
