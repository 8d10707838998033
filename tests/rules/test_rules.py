import json
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules
from oracles import association
from scipy import stats

import itemsift
from itemsift.design.resolve import with_design
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.results.run import Run

baskets = st.lists(st.frozensets(st.sampled_from("abcdef")), min_size=1, max_size=25).filter(any)


class WithFamily(Itemsets):
    def family(self, most):
        return self.codes, self["count"]


def every_itemset(records, kind=Itemsets, data=None):
    data = data or itemsift.read([sorted(record) for record in records])
    itemsets = {s for r in records if r for s in association.subsets(r, range(1, len(r) + 1))}
    itemsets = sorted(map(sorted, itemsets))
    codes = CSR.from_lists([data.encode(itemset) for itemset in itemsets])
    return kind(data, codes, {"count": np.array([*map(data.count, itemsets)])}, Run("", {}))


def cells(rules):
    found = {
        (frozenset(r.antecedents), frozenset(r.consequents)): (
            (r.count, r.antecedent_only, r.consequent_only, r.neither)
        )
        for r in rules
    }
    assert len(found) == len(rules)
    return found


def random_records(n=300, seed=0):
    rng = np.random.default_rng(seed)
    held = rng.random((n, 5)) < np.where(rng.random((n, 1)) < 0.5, 0.2, 0.7)
    return [frozenset(np.array([*"abcde"])[row].tolist()) for row in held]


@pytest.mark.parametrize("kind", [Itemsets, WithFamily])
@given(baskets, st.sampled_from(["0", "0.28", "0.5", "0.6", "1"]), st.data())
def test_rules_equal_the_oracle(kind, records, confidence, drawn):
    result = every_itemset(records, kind)
    sides = st.none() | st.frozensets(st.sampled_from(result.data.items), min_size=1)
    left, right = drawn.draw(sides), drawn.draw(sides)
    most = drawn.draw(st.sampled_from([None, 1, 2]))
    rules = result.rules(float(confidence), antecedent=left, consequent=right, max_consequent=most)
    assert cells(rules) == {
        (a, c): counts
        for (a, c), counts in association.rules(records, result["items"], confidence).items()
        if a & (left or a) and c <= (right or c) and len(c) <= (most or len(c))
    }


def test_columns_equal_mlxtend():
    records = [record | {"always"} for record in random_records()]
    items = sorted(set().union(*records))
    frame = pd.DataFrame([[item in record for item in items] for record in records], columns=items)
    with np.errstate(all="ignore"):
        theirs = association_rules(apriori(frame, 1e-9, use_colnames=True), min_threshold=0)
    ours = every_itemset(records, WithFamily).rules().to_pandas()
    assert list(ours.columns[: theirs.shape[1]]) == list(theirs.columns)

    def by_sides(rules):
        sides = [rules[side].map(sorted).map(str) for side in ("antecedents", "consequents")]
        return rules[theirs.columns[2:]].set_index(sides).sort_index()

    pd.testing.assert_frame_equal(by_sides(ours), by_sides(theirs), atol=1e-9)


def test_p_and_odds_ratio_equal_scipy():
    for rule in every_itemset(random_records()).rules()[::7]:
        table = [[rule.count, rule.antecedent_only], [rule.consequent_only, rule.neither]]
        odds = stats.contingency.odds_ratio(table, kind="sample")
        assert rule.p_value == pytest.approx(stats.fisher_exact(table, "greater").pvalue)
        assert (rule.odds_ratio, rule.odds_ratio_low, rule.odds_ratio_high) == pytest.approx(
            (odds.statistic, *odds.confidence_interval())
        )


def test_an_empty_cell_leaves_the_interval_open():
    rule = itemsift.mine([["a", "b"]] * 20 + [["b"]] * 5 + [["c"]] * 30).rules(1.0)[0]
    error = (1 / 20.5 + 1 / 0.5 + 1 / 5.5 + 1 / 30.5) ** 0.5
    assert rule.odds_ratio == rule.odds_ratio_high == rule.conviction == np.inf
    assert rule.odds_ratio_low == pytest.approx(20.5 * 30.5 / 2.75 / np.exp(1.959964 * error))


def test_given_adjusts_the_measures_that_compare_with_chance():
    records = random_records(400)
    data = with_design(itemsift.read([sorted(record) for record in records]), given=["size"])
    rule = every_itemset(records, data=data).rules(antecedent="a", consequent="b")[0]
    strata = [[r for r in records if len(r) == size] for size in range(6)]
    tables = [
        [sum(("a" in r, "b" in r) == (x, y) for r in s) for x in (1, 0) for y in (1, 0)]
        for s in strata
    ]
    a, b, c, d = np.array(tables).T
    n = a + b + c + d
    expected = float(sum(map(Fraction, ((a + b) * (a + c)).tolist(), n.tolist(), strict=True)))
    distribution = [1.0]
    for size, left, right in zip(n, a + b, a + c, strict=True):
        chances = stats.hypergeom.pmf(range(size + 1), size, left, right)
        distribution = np.convolve(distribution, chances)
    r, s, p, q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    variance = p @ r / r.sum() ** 2 + (p @ s + q @ r) / r.sum() / s.sum() + q @ s / s.sum() ** 2
    risk = (a * (c + d) / n).sum() / (c * (a + b) / n).sum()
    assert (rule.antecedents, rule.count, rule.neither) == (("a",), a.sum(), d.sum())
    assert rule.confidence == a.sum() / (a + b).sum()
    assert rule.expected == pytest.approx(expected)
    assert rule.lift == pytest.approx(a.sum() / expected)
    assert rule.leverage == pytest.approx((a.sum() - expected) / 400)
    assert rule.conviction == pytest.approx(((a + b).sum() - expected) / b.sum())
    assert rule.zhangs_metric == pytest.approx((risk - 1) / max(risk, 1))
    assert rule.p_value == pytest.approx(distribution[a.sum() :].sum())
    assert rule.odds_ratio == pytest.approx(r.sum() / s.sum())
    assert rule.odds_ratio_high == pytest.approx(
        rule.odds_ratio * np.exp(1.959964 * (variance / 2) ** 0.5)
    )


def test_rules_do_not_depend_on_the_order_of_records():
    records = [sorted(record) for record in random_records()]
    texts = {itemsift.mine(rows).rules().to_csv() for rows in (records, records[::-1])}
    assert len(texts) == 1 and texts.pop().count("\n") > 20


def test_sorting_filtering_and_exports():
    result = every_itemset(random_records(), WithFamily)
    rules = result.rules(min_lift=1.5, sort_by="lift")
    lifts = result.rules()["lift"]
    assert rules["lift"].tolist() == sorted(lifts[lifts >= 1.5], reverse=True)
    assert (np.diff(rules.sorted("p_value")["log10_p"]) >= 0).all()
    assert json.loads(rules.to_json())["rules"][3]["confidence"] == rules[3].confidence
    assert rules.to_polars()["antecedent support"][0] == rules[0].antecedent_support
    assert "lift at least 1.5" in repr(rules) and "kulczynski" not in repr(rules)
    assert list(pickle.loads(pickle.dumps(rules))) == list(rules)


def test_no_itemsets_give_an_empty_table_with_every_column():
    rules = itemsift.mine([["a"], ["b"]]).rules()
    assert rules.to_pandas().shape == (0, 24) and "0 rules" in repr(rules)


def test_long_itemsets_need_short_consequents():
    data = itemsift.read([list(range(40)), list(range(39))])
    result = Itemsets(data, CSR.from_lists([range(40)]), {}, Run("", {}))
    with pytest.raises(itemsift.InputError, match="max_consequent=1"):
        result.rules()
    assert sorted(result.rules(max_consequent=1)["confidence"]) == [0.5] + [1] * 39


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_confidence": 80}, "from 0 to 1"),
        ({"min_lift": "high"}, "min_lift"),
        ({"consequent": "aa"}, "Did you mean 'a'"),
        ({"antecedent": []}, "antecedent is empty"),
        ({"max_consequent": 0}, "max_consequent"),
        ({"sort_by": "joy"}, "sort_by must be one of"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(itemsift.InputError, match=message):
        every_itemset(random_records(20)).rules(**options)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal", "generators", "nonderivable"])
def test_rules_of_a_table_use_each_itemsets_own_domain(kind):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.choice(["p", "q", None], (80, 4)), columns=[*"abcd"])
    table[["c", "d"]] = table[["c", "d"]].fillna("q")
    rows = table.to_dict("records")
    records = [{f"{name}={x}" for name, x in row.items() if pd.notna(x)} for row in rows]

    def known(record, itemset):
        return {item[0] for item in itemset} <= {item[0] for item in record}

    result = itemsift.frequent(table, min_count=3, kind=kind)[1:]
    rules = result.rules(0.4)
    assert cells(rules) == association.rules(records, result["items"], "0.4", known)
    assert rules["support"] * rules["representativity"] * 80 == pytest.approx(rules["count"])
    assert len(rules) > 10


def test_single_consequents_equal_pyfim():
    fim = pytest.importorskip("fim")
    records = [sorted(record) for record in random_records(2000)]
    theirs = fim.arules(records, supp=-100, conf=55, zmin=2, report="ab", mode="o")
    ours = itemsift.frequent(records, min_count=100).rules(0.55, max_consequent=1)
    assert {
        (*r.consequents, r.antecedents, r.count, r.count + r.antecedent_only) for r in ours
    } == {(head, tuple(sorted(body)), *counts) for head, body, *counts in theirs}


def test_more_rules_than_fit_are_refused(monkeypatch):
    monkeypatch.setattr("itemsift.rules.generate.available_memory", lambda: 1 << 20)
    with pytest.raises(itemsift.InputError, match="too many for the memory"):
        itemsift.frequent([list(range(16))], min_count=1).rules()
