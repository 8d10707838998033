"""Effect sizes against statsmodels, and against their definitions where it has none."""

import numpy as np
import polars as pl
import pytest
from drivers.samples import health
from statsmodels.stats.contingency_tables import StratifiedTable, Table2x2
from statsmodels.stats.proportion import confint_proportions_2indep

import itemsift
from itemsift.stats.effects import Z_95, risk_difference, risk_ratio

TARGET = {"target": "diabetes=yes", "layout": "table"}


def table(frame):
    known = frame.drop_nulls("bmi")
    exposed, ill = known["bmi"].to_numpy() > 31.5, known["diabetes"].to_numpy() == "yes"
    return np.array([[np.sum(x & y) for y in (ill, ~ill)] for x in (exposed, ~exposed)])


def ends(rule, name):
    return tuple(getattr(rule, name + end) for end in ("", "_low", "_high"))


def test_crude_effects():
    rule = itemsift.drivers(health(0), **TARGET).explain("bmi > 31.5")
    (a, b), (c, d) = cells = table(health(0))
    peer, rates = Table2x2(cells), (a, a + b, c, c + d)
    assert (rule.coverage, rule.count) == (a + b, a)
    assert (rule.rate, rule.base_rate) == pytest.approx((a / (a + b), (a + c) / cells.sum()))
    assert ends(rule, "odds_ratio") == pytest.approx((peer.oddsratio, *peer.oddsratio_confint()))
    assert ends(rule, "risk_ratio") == pytest.approx((peer.riskratio, *peer.riskratio_confint()))
    difference = a / (a + b) - c / (c + d), *confint_proportions_2indep(*rates, method="wald")
    assert ends(rule, "risk_difference") == pytest.approx(difference)


def test_adjusted_effects():
    rule = itemsift.drivers(health(0), given=["sex", "glasses"], **TARGET).explain("bmi>31.5")
    peer = StratifiedTable([table(part) for part in health(0).partition_by("sex", "glasses")])
    pooled = peer.oddsratio_pooled, *peer.oddsratio_pooled_confint()
    assert ends(rule, "odds_ratio") == pytest.approx(pooled)
    assert rule.risk_ratio == pytest.approx(peer.riskratio_pooled)


@pytest.mark.parametrize("effect", [risk_ratio, risk_difference])
def test_adjusted_intervals_cover_the_truth_95_times_in_100(effect):
    chance, base = np.random.default_rng(0), np.linspace(0.1, 0.4, 30)
    truth, raised = (1.5, 1.5 * base) if effect is risk_ratio else (0.1, base + 0.1)
    exposed, others = np.arange(5, 35), np.arange(40, 10, -1)
    a, c = chance.binomial(exposed, raised, (4000, 30)), chance.binomial(others, base, (4000, 30))
    _, low, high = effect(np.array([a, exposed - a, c, others - c], float), Z_95)
    assert np.mean((low < truth) & (truth < high)) == pytest.approx(0.95, abs=0.012)


def test_a_survey_has_the_intervals_of_its_rules():
    chance = np.random.default_rng(1)
    drawn = {"w": chance.uniform(1, 4, 3000), "psu": np.arange(3000) % 7, "h": np.arange(3000) % 5}
    data = itemsift.read(health(1).with_columns(**drawn), layout="table")
    design = {"weight": "w", "cluster": "psu", "design_strata": "h", "given": "sex"}
    ours = itemsift.drivers(data, target="diabetes=yes", **design).explain("glasses=yes")
    rules = itemsift.mine(data, max_size=2, **design).rules(0, consequent="diabetes=yes")
    (theirs,) = (rule for rule in rules if rule.antecedents == ("glasses=yes",))
    assert ends(ours, "odds_ratio") == pytest.approx(ends(theirs, "odds_ratio"))
    assert (ours.rate, ours.lift) == pytest.approx((theirs.confidence, theirs.lift))
    assert ours.log10_p == pytest.approx(theirs.log10_p)


def test_repeating_each_record_in_its_cluster_narrows_nothing():
    frame = health(2, 800).with_row_index("person")
    once = itemsift.drivers(frame, **TARGET).explain("bmi>=30")
    copied = itemsift.drivers(pl.concat([frame] * 4), cluster="person", **TARGET).explain("bmi>=30")
    for name in "odds_ratio", "risk_ratio", "risk_difference":
        assert ends(copied, name) == pytest.approx(ends(once, name), rel=0.01)


def test_an_empty_cell_leaves_an_end_open():
    (rule,) = itemsift.drivers([["a", "t"]] * 30 + [["b"]] * 50 + [["b", "t"]] * 5, target="t")
    assert 1 < rule.odds_ratio_low < rule.odds_ratio == rule.odds_ratio_high == np.inf
