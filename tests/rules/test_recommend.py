import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import association

import itemsift

baskets = st.lists(st.frozensets(st.integers(0, 6)), min_size=1, max_size=20)
steps = st.integers(1, 4)  # with only every few rules, some lack their parts
MEASURES = "confidence", "lift"
SHOP = [["bread", "butter"]] * 40 + [["tea", "lemon"]] * 30 + [["tea"]] * 10 + [["bread"]] * 5


def sides_of(rules):
    return list(zip(rules["antecedents"], rules["consequents"], strict=True))


def assert_equals_the_oracle(records, rules, new, n, by, **options):
    suggestions, sides = rules.recommend_many(new, n, by=by), sides_of(rules)
    for number, basket in enumerate(new):
        own = suggestions[suggestions["basket"] == number]
        best = association.best_scores(records, sides, basket, by, **options)
        assert own["score"].tolist() == pytest.approx(sorted(best.values(), reverse=True)[:n])
        assert len(set(own["item"])) == len(own)
        for row in own:
            antecedent, consequent = sides[row.rule]
            assert row.score == getattr(row, by) == pytest.approx(best[row.item])
            assert (row.antecedents, row.consequents) == (antecedent, (row.item,))
            assert row.count == sum({*antecedent, row.item} <= set(record) for record in records)
            assert set(antecedent) <= set(basket) and row.item in consequent
            assert not options or not any(options["rules_out"](basket, i) for i in consequent)
    return suggestions


@pytest.mark.filterwarnings("ignore::itemsift.UnknownItemWarning")
@given(baskets.filter(any), baskets, st.integers(1, 8), st.sampled_from(MEASURES), steps)
def test_suggestions_equal_the_oracle(records, new, n, by, step):
    rules = itemsift.frequent(records, min_count=1, max_size=4).rules(0.3)[::step]
    suggestions = assert_equals_the_oracle(records, rules, new, n, by)
    assert set(suggestions.unknown) == set().union(*new) - set().union(*records)


@pytest.mark.filterwarnings("ignore::itemsift.UnknownItemWarning")
@given(st.lists(st.tuples(*[st.sampled_from("xy")] * 4), min_size=4, max_size=20), steps)
def test_no_suggestion_rests_on_a_consequent_that_the_basket_rules_out(rows, step):
    def rules_out(basket, item):
        return item not in basket and any(other[0] == item[0] for other in basket)

    data = itemsift.read(pd.DataFrame(rows, columns=list("abcd")), layout="table")
    records = [{f"{name}={value}" for name, value in zip("abcd", row, strict=True)} for row in rows]
    rules = itemsift.frequent(data, min_count=1).rules()[::step]
    new = [sorted(record)[first : first + 2] for record in records for first in range(3)]
    assert_equals_the_oracle(records, rules, new, 4, "confidence", rules_out=rules_out)


def test_a_negation_in_a_consequent_must_not_be_contradicted():
    records = [["a", "b"]] * 40 + [[*pair] for pair in ("ac", "bc", "c", "d", "a", "d")] * 20
    data = itemsift.mine(records, negate="c").data
    rules = itemsift.frequent(data, min_count=1).rules()
    rules = rules[[sides_of(rules).index((("a",), ("b", "not c")))]]
    assert [(row.item, row.score) for row in rules.recommend(["a"])] == [("b", 0.5)]
    assert not len(rules.recommend(["a", "c"]))


def test_a_suggestion_on_the_titanic_quotes_its_own_share(shared):
    data = itemsift.read(shared / "data/wild/titanic.csv")
    rules = itemsift.mine(data).rules()
    suggestions = rules.recommend(["Sex=male", "Survived=1"], 20)
    assert not any("Survived=0" in rules[row.rule].consequents for row in suggestions)
    row = next(row for row in rules.recommend(["Sex=male"], 20) if row.item == "Parch=0")
    assert row.score == row.confidence == 484 / 577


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
    rules = itemsift.mine(SHOP, hierarchy=parents | {"lemon": "lemon"}, level=1).rules()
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
    new = [list(range(start, start + 6, 1 + start % 2)) for start in range(0, 145, 3)]
    assert_equals_the_oracle(records, rules, new, 200, "confidence")
