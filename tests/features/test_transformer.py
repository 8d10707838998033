import inspect
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import itemsift

pytest.importorskip("sklearn")
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from itemsift.features import ItemsetFeatures

SHOP = [["bread", "butter"]] * 40 + [["tea", "lemon"]] * 30 + [["tea"]] * 10


@parametrize_with_checks([ItemsetFeatures(k=5, alpha=0.5, correction=False)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [list, pd.Series])
def test_a_feature_is_one_where_the_record_holds_the_itemset(kind):
    features = pickle.loads(pickle.dumps(ItemsetFeatures(negate="tea").fit(kind(SHOP))))
    new = [["butter", "bread", "jam"], [], ["lemon", "tea", "bread"]]
    records = [{*row, "tea" if "tea" in row else "not tea"} for row in new]
    expected = [[set(items) <= record for items in features.itemsets_] for record in records]
    assert features.transform(kind(new)).toarray().tolist() == expected
    assert "bread & not tea" in features.get_feature_names_out()


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, lambda x: np.array(x, float)])
def test_one_hot_matrices(kind):
    features = ItemsetFeatures().fit(kind([[1, 1, 0]] * 30 + [[0, 0, 1]] * 30))
    assert features.transform(kind([[0, 1, 1], [1, 1, 1]])).toarray().tolist() == [[0], [1]]


def test_a_table_in_a_pipeline_keeps_its_bins():
    rng = np.random.default_rng(0)
    income = rng.normal(size=600)
    table = pd.DataFrame({"income": income, "spend": income + rng.normal(size=600) / 5})
    model = make_pipeline(ItemsetFeatures(), LogisticRegression())
    assert cross_val_score(model, table, income > 0, cv=3).min() > 0.75
    features = ItemsetFeatures().fit(table)
    whole = features.transform(table).toarray()
    assert (features.transform(table[7:8]).toarray() == whole[7]).all() and whole[7].any()


def test_from_any_result():
    result = itemsift.frequent(SHOP, min_count=35)
    sums = ItemsetFeatures.from_result(result).transform(SHOP).toarray().sum(0)
    assert sums.tolist() == result["count"].tolist()


@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("sparse_output", [True, False])
def test_checks_of_names_and_frames(check, sparse_output):
    model = ItemsetFeatures(k=5, correction=False, sparse_output=sparse_output)
    getattr(estimator_checks, check)("ItemsetFeatures", model)


_X = np.arange(120) * 7 % 120
CELLS = {
    "flags": {"a": _X // 60, "b": _X // 60, "c": _X % 2, "d": 1 - _X // 60},
    "two flags": {"a": _X // 60, "b": _X // 60},
    "booleans": {"a": _X > 60, "b": _X > 50, "c": _X < 30},
    "blanks": {"a": np.where(_X % 9, _X // 60, np.nan), "b": _X // 60, "c": _X % 2},
    "numbers": {"a": _X // 40, "b": _X / 7, "c": _X // 60},
    "mixed": {"a": np.where(_X > 60, "x", "y"), "b": _X / 7, "c": _X // 60},
}
FORMS = {
    "frame": lambda frame: frame,
    "numbered": lambda frame: frame.set_axis(range(10, 10 + frame.shape[1]), axis=1),
    "polars": pl.from_pandas,
    "array": pd.DataFrame.to_numpy,
    "list": lambda frame: frame.to_numpy().tolist(),
}


@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("fitted_on", ["frame", "numbered", "array"])
def test_columns_match_by_position_in_any_form(kind, fitted_on):
    frame = pd.DataFrame(CELLS[kind])
    model = pickle.loads(pickle.dumps(ItemsetFeatures().fit(FORMS[fitted_on](frame))))
    expected = model.transform(FORMS[fitted_on](frame)).toarray()
    assert 0 < expected.mean() < 1
    for name, form in FORMS.items():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert (model.transform(form(frame)).toarray() == expected).all(), name
            assert (model.transform(form(frame[:2])).toarray() == expected[:2]).all(), name
        names_differ = (fitted_on == "frame") != (name in ("frame", "polars"))
        assert any("feature names" in str(said.message) for said in caught) == names_differ


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_baskets_stay_baskets_and_rows_of_the_wrong_width_are_refused():
    model = ItemsetFeatures().fit(pd.DataFrame(CELLS["two flags"]))
    assert model.transform([["a", "b"], ["a", "z"]]).toarray().tolist() == [[1], [0]]
    assert model.transform(sparse.csr_array([[1, 1], [0, 1]])).toarray().tolist() == [[1], [0]]
    with pytest.raises(ValueError, match="3 features"):
        model.transform([[1, 1, 0]])
    assert model.fit(SHOP).transform([["bread", "butter", "jam"]]).sum() == 1
    with pytest.raises(itemsift.InputError, match="no column names"):
        model.transform(np.array([[1, 1, 0]]))


def test_pandas_output_has_the_same_features():
    frame = pd.DataFrame(CELLS["numbers"], index=_X)
    model = ItemsetFeatures().fit(frame)
    expected = model.transform(frame).toarray()
    model.set_params(sparse_output=False)
    features = model.set_output(transform="pandas").transform(frame)
    assert (features.to_numpy() == expected).all() and features.index.equals(frame.index)
    assert list(features) == list(model.get_feature_names_out())


def test_each_parameter_has_the_default_that_it_has_in_mine():
    of_mine = inspect.signature(itemsift.mine).parameters
    ours = ItemsetFeatures().get_params()
    del ours["reading"], ours["sparse_output"]
    assert ours == {name: of_mine[name].default for name in ours}
