"""With pandas output, every step keeps each row's index, which later steps align by."""

import pickle

import numpy as np
import pandas as pd
import pytest
from entry_points import ESTIMATORS
from numpy.testing import assert_array_equal
from samples import warped_classes
from sklearn import clone, config_context
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

import sklearn_dtw as sd

TRANSFORMERS = ["scaler", "imputer", "simplifier", "sampler"]
pytestmark = pytest.mark.filterwarnings("ignore:A coreset of")


@pytest.fixture
def table(rng):
    X, _ = warped_classes(rng, 30, length=12)
    return pd.DataFrame(X, index=rng.permutation(30)).add_prefix("t")


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_a_table_comes_back_with_its_index_and_names(name, table):
    plain = ESTIMATORS[name]().fit(table)
    chosen = clone(ESTIMATORS[name]().set_output(transform="pandas")).fit(table).transform(table)
    with config_context(transform_output="pandas"):
        pd.testing.assert_frame_equal(plain.transform(table), chosen)
    assert type(plain.transform(table)) is np.ndarray
    assert_array_equal(chosen, plain.transform(table))
    assert_array_equal(chosen.index, table.index)
    assert_array_equal(chosen.columns, plain.get_feature_names_out())


@pytest.mark.parametrize("name", ["scaler", "imputer", "sampler"])
def test_series_that_are_no_table_are_left_as_they_are(name, table):
    model = ESTIMATORS[name]().set_output(transform="pandas")
    cube, ragged = table.to_numpy()[:, :, None], [[1, 2], [5, 6, 7, 8, 9]]
    assert model.fit(cube).transform(cube).ndim == 3
    assert type(model.fit(ragged).transform(ragged)) is list


@pytest.mark.parametrize("method", ["fit_transform", "transform"])
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("name", TRANSFORMERS)
def test_distances_stay_with_their_rows_beside_other_columns(name, nested, method, table):
    columns = list(table.columns)
    if nested:
        rows = [row[: 8 + number % 4] for number, row in enumerate(table.to_numpy())]
        table, columns = pd.DataFrame({"series": rows}, index=table.index), "series"
    pipeline = make_pipeline(ESTIMATORS[name](), ESTIMATORS["mm"]())
    both = ColumnTransformer([("dtw", pipeline, columns)], remainder="passthrough")
    table = table.assign(row=range(30))
    found = getattr(both.set_output(transform="pandas").fit(table), method)(table)
    assert found["remainder__row"].tolist() == list(range(30))
    assert_array_equal(found.iloc[:, :2], pipeline.fit_transform(table[columns]))


def test_simplified_series_of_any_lengths_reach_another_library_as_a_table(rng):
    series = pd.Series([rng.random(9 + row) for row in range(8)], index=range(10, 18))
    pipeline = make_pipeline(sd.DTWSimplifier(4), StandardScaler()).set_output(transform="pandas")
    result = pipeline.fit_transform(series)
    assert result.shape == (8, 4)
    assert_array_equal(result.index, series.index)


def test_a_weighted_table_is_indexed_by_rows(table):
    weighted = sd.WeightedSeries(table, np.arange(30.0))
    assert_array_equal(weighted[3], table.iloc[3])
    assert_array_equal(weighted[[4, 2]].series, table.iloc[[4, 2]])
    with pytest.warns(sd.DroppedWeightsWarning):
        assert_array_equal(list(weighted), table)


@pytest.mark.filterwarnings("ignore::sklearn_dtw.DroppedWeightsWarning")
@pytest.mark.parametrize("own_step", ["passthrough", sd.SeriesScaler()])
def test_the_index_reaches_another_library_behind_the_sampler(own_step, table):
    steps = make_pipeline(ESTIMATORS["sampler"](), own_step, StandardScaler())
    both = ColumnTransformer([("dtw", steps, list(table))], remainder="passthrough")
    table = table.assign(row=range(30))
    found = both.set_output(transform="pandas").fit_transform(table)
    pd.testing.assert_frame_equal(found, both.transform(table))


def test_a_sampled_table_keeps_its_weights(table):
    sampler = ESTIMATORS["sampler"]().set_output(transform="pandas")
    weighted, plain = sampler.fit_transform(table), ESTIMATORS["sampler"]().fit_transform(table)
    assert isinstance(weighted, sd.WeightedSeries)
    assert_array_equal(pickle.loads(pickle.dumps(weighted)).multipliers, plain.multipliers)
    search = GridSearchCV(ESTIMATORS["mm"](), {"n_clusters": [1]}, cv=2)
    scores = [search.fit(one).best_score_ for one in (weighted, plain, table)]
    assert scores[0] == scores[1] != scores[2]
    with pytest.warns(sd.DroppedWeightsWarning):
        StandardScaler().fit(weighted)


def unequal(table):
    """Return series of unequal lengths, of which the first has one point."""
    return [np.ones(1)] + [row[: 8 + number % 4] for number, row in enumerate(table.to_numpy()[1:])]


FORMS = {
    "table": lambda table: table,
    "dates": lambda table: table.set_axis(pd.date_range("2024", periods=12), axis=1),
    "array": pd.DataFrame.to_numpy,
    "list": lambda table: list(table.to_numpy()),
    "dict": lambda table: dict(zip(table.index, table.to_numpy(), strict=True)),
    "unequal list": unequal,
    "unequal column": lambda table: pd.Series(unequal(table), table.index),
}


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("form", FORMS)
def test_every_column_of_a_union_has_its_name(form, output, table):
    X, scaled = FORMS[form](table), make_pipeline(sd.SeriesScaler(), ESTIMATORS["mm"]())
    parts = [sd.DTWSimplifier(4), scaled] + [sd.SeriesScaler()] * ("unequal" not in form)
    union = make_union(*parts).set_output(transform=output)
    result, names = union.fit_transform(X), union.get_feature_names_out()
    assert result.shape == (30, len(names)) == union.transform(X).shape
    assert output == "default" or list(result.columns) == list(names)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_column_of_series_is_simplified_beside_other_columns(output, table):
    frame = pd.DataFrame({"series": unequal(table), "row": range(30)}, table.index)
    both = ColumnTransformer([("dtw", sd.DTWSimplifier(2), "series")], remainder="passthrough")
    result = np.asarray(both.set_output(transform=output).fit_transform(frame), float)
    assert len(both.get_feature_names_out()) == 3
    assert_array_equal(result[0], [1, np.nan, 0])
    assert_array_equal(result[:, 2], range(30))
