import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import association

import itemsift

baskets = st.lists(st.frozensets(st.integers(0, 6)), min_size=1, max_size=20)
SHOP = [["bread", "butter"]] * 40 + [["tea", "lemon"]] * 30 + [["tea"]] * 10 + [["bread"]] * 5


@pytest.mark.filterwarnings("ignore::itemsift.UnknownItemWarning")
@given(baskets.filter(any), baskets, st.integers(1, 8), st.sampled_from(["confidence", "lift"]))
def test_suggestions_equal_the_oracle(records, new, n, by):
    rules = itemsift.frequent(records, min_count=1, max_size=4).rules(0.3)
    scored = list(zip(rules["antecedents"], rules["consequents"], rules[by], strict=True))
    suggestions = rules.recommend_many(new, n, by=by)
    assert set(suggestions.unknown) == set().union(*new) - set().union(*records)
    for number, basket in enumerate(new):
        own = suggestions[suggestions["basket"] == number]
        best = association.best_scores(scored, basket)
        assert own["score"].tolist() == sorted(best.values(), reverse=True)[:n]
        assert len(set(own["item"])) == len(own)
        for row in own:
            assert (row.antecedents, row.consequents, best[row.item]) == scored[row.rule]
            assert set(row.antecedents) <= basket and row.item in row.consequents


def test_an_unknown_item_is_reported():
    rules = itemsift.mine(SHOP).rules()
    with pytest.warns(itemsift.UnknownItemWarning, match="1 item: taa") as caught:
        suggestions = rules.recommend(["taa", "bread"])
    assert caught[0].filename == __file__
    assert suggestions.unknown == ("taa",) and "taa" in repr(suggestions)
    assert [(row.item, row.score) for row in suggestions] == [("butter", 40 / 45)]


def test_one_name_is_a_basket_and_an_empty_basket_gets_nothing():
    rules = itemsift.mine(SHOP).rules()
    assert rules.recommend("tea")["item"].tolist() == ["lemon"]
    assert len(rules.recommend([])) == len(rules[:0].recommend("tea")) == 0


def test_baskets_keep_their_ids_and_labels_their_type():
    rules = itemsift.mine([[1, 2]] * 30 + [[3, 4]] * 30).rules()
    lines = pd.DataFrame({"order_id": ["x", "y", "y"], "item": [1, 4, 1]})
    suggestions = rules.recommend_many(lines)
    expected = [("x", 2), ("y", 2), ("y", 3)]
    assert sorted(suggestions.to_polars().select("basket", "item").rows()) == expected
    assert json.loads(suggestions.to_json())["recommendations"][0]["item"] == 2


@pytest.mark.filterwarnings("error")
def test_categories_and_negations_apply_to_new_baskets():
    parents = {"tea": "drinks", "coffee": "drinks"}
    rules = itemsift.mine(SHOP, hierarchy=parents, level=1).rules()
    assert rules.recommend(["coffee"])["item"].tolist() == ["lemon"]
    suggestions = itemsift.mine(SHOP, negate="tea", max_size=2).rules().recommend([], 9)
    assert set(suggestions["antecedents"]) == {("not tea",)}
    assert suggestions["item"].tolist() == ["bread", "butter"]


def test_an_answered_column_gets_no_suggestion_and_a_blank_is_no_negation():
    rows = [("old", "yes")] * 50 + [("young", "no")] * 50 + [("mid", "no")] * 30 + [(None, "no")]
    table = pd.DataFrame(rows, columns=["age", "ill"])
    rules = itemsift.mine(table, negate="age=old").rules(antecedent="not age=old")
    assert rules.recommend(["age=mid"])["item"].tolist() == ["ill=no"]
    assert not len(rules.recommend(["age=mid", "ill=yes"])) and not len(rules.recommend([]))
    new = pd.DataFrame({"age": [None, "young", "old"], "ill": [None, None, None]})
    assert rules.recommend_many(new)["basket"].tolist() == [1]


@pytest.mark.parametrize(("options", "message"), [({"n": 0}, "n must"), ({"by": "x"}, "by must")])
def test_bad_options(options, message):
    with pytest.raises(itemsift.InputError, match=message):
        itemsift.mine(SHOP).rules().recommend("tea", **options)


def test_more_offered_items_than_have_a_bit_of_their_own():
    records = [[item, item + 1, item + 2] for item in range(150) for _ in range(1 + item % 4)]
    rules = itemsift.frequent(records, min_count=1).rules()
    scored = list(zip(rules["antecedents"], rules["consequents"], rules["confidence"], strict=True))
    new = [range(start, start + 6, 1 + start % 2) for start in range(0, 145, 3)]
    suggestions = rules.recommend_many(list(map(list, new)), n=200)
    for number, basket in enumerate(new):
        own = suggestions[suggestions["basket"] == number]
        assert {row.item: row.score for row in own} == association.best_scores(scored, basket)
