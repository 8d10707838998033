import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import itemsift

pytest.importorskip("sklearn")
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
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
