"""Estimates and standard errors against those of R's survey 4.5, from `survey_figures.R`."""

import random

import numpy as np
import polars as pl
import pytest
from scipy import stats

import itemsift
from itemsift.counting.tables import partition_weights
from itemsift.design.resolve import with_design
from itemsift.stats.intervals import ODDS_RATIO, RISK_DIFFERENCE, RISK_RATIO, estimate

DESIGNS = {
    "weights": {"weight": "w"},
    "strata": {"design_strata": "region"},
    "full": {"weight": "w", "cluster": "psu", "design_strata": "region"},
}
FROM_R = {
    "weights": {
        "shares": (0.362614573, 0.7425651734),
        "interval": (8.01406817, 13.91050704, 1285),
        "odds": (10.55839721, 0.1405450647),
        "risk": (3.460664329, 0.07938168942),
        "difference": (0.52799216, 0.02545634342),
        "by sex": (10.66636669, 0.1446383466),
    },
    "strata": {
        "shares": (0.2216174184, 0.6050955414),
        "interval": (4.623961313, 7.644810229, 1274),
        "odds": (5.945528298, 0.1281394967),
        "risk": (2.953011175, 0.07845310327),
        "difference": (0.4001875659, 0.02659174439),
        "by sex": (6.177691728, 0.1318846602),
    },
    "full": {
        "shares": (0.362614573, 0.7425651734),
        "interval": (8.157038995, 13.66669349, 23),
        "odds": (10.55839721, 0.1247380193),
        "risk": (3.460664329, 0.07569125783),
        "difference": (0.52799216, 0.02276037311),
        "by sex": (10.66636669, 0.1412041136),
    },
}


def sample():
    """Units are numbered anew in each region. One unit, and some people, say nothing of coughs."""
    draw, rows = random.Random(1).random, []
    for region in range(12):
        for psu in range(2 + region % 3):
            habit, air = draw(), draw()
            for _ in range(20 + int(40 * draw())):
                is_male, smokes = draw() < 0.5, draw() < 0.15 + 0.4 * habit
                coughs = draw() < 0.05 + 0.2 * air + 0.35 * smokes + 0.15 * is_male
                answers = ["yes" if answer else "no" for answer in (smokes, coughs)]
                if draw() < 0.1 or (region, psu) == (2, 1):
                    answers[1] = None
                weight = round((40 + 10 * region) * (0.5 + draw()) * (1 + (smokes and coughs)), 2)
                rows.append((region, psu, weight, "fm"[is_male], *answers))
    return pl.DataFrame(rows, ["region", "psu", "w", "sex", "smoker", "cough"], orient="row")


def near(values):
    return pytest.approx(values, rel=1e-7)


@pytest.mark.parametrize("name", DESIGNS)
def test_estimates_and_errors(name):
    read = itemsift.read(sample(), layout="table")
    for figure, statistic, given in [
        ("odds", ODDS_RATIO, None),
        ("risk", RISK_RATIO, None),
        ("difference", RISK_DIFFERENCE, None),
        ("by sex", ODDS_RATIO, ["sex"]),
    ]:
        data = with_design(read, given=given, **DESIGNS[name])
        codes, lefts = data.encode(["smoker=yes", "cough=yes"])[None], np.array([[1]])
        tables = partition_weights(data.backend, codes, lefts)
        found = estimate(statistic, data.backend, codes, lefts, tables)
        assert (found.value.item(), found.error.item()) == near(FROM_R[name][figure])
        assert found.df.item() == FROM_R[name]["interval"][2]


@pytest.mark.parametrize("name", DESIGNS)
def test_rules(name):
    found = itemsift.mine(sample(), layout="table", max_size=2, **DESIGNS[name])
    (rule,) = found.rules(antecedent="smoker=yes", consequent="cough=yes")
    assert (rule.support, rule.confidence) == near(FROM_R[name]["shares"])
    assert rule.odds_ratio == near(FROM_R[name]["odds"][0])
    assert (rule.odds_ratio_low, rule.odds_ratio_high) == near(FROM_R[name]["interval"][:2])


def test_weights_of_zero_make_a_subpopulation():
    skipped = pl.col("cough").is_null()
    frame = sample().with_columns(pl.col("cough").fill_null("no"), w=pl.col("w") * ~skipped)
    found = itemsift.mine(frame, layout="table", max_size=2, **DESIGNS["full"])
    (rule,) = found.rules(antecedent="smoker=yes", consequent="cough=yes")
    assert (rule.odds_ratio_low, rule.odds_ratio_high) == near(FROM_R["full"]["interval"][:2])


def test_an_empty_cell_leaves_one_end_open():
    """The other follows the weighted table, whose odds are lower than the sample's."""
    rows = [("y", "y", 1)] * 120 + [("n", "y", 4)] * 60 + [("n", "n", 1)] * 120
    found = itemsift.mine(
        pl.DataFrame(rows, ["a", "b", "w"], orient="row"), weight="w", layout="table"
    )
    (rule,) = found.rules(antecedent="a=y", consequent="b=y")
    assert rule.odds_ratio == rule.odds_ratio_high == np.inf

    y, z, w = np.array([(a == "y", b == "y", w) for a, b, w in rows], float).T
    scores = (
        x * (y - np.average(y, weights=x)) * (z - np.average(z, weights=x)) for x in (w, w**0)
    )
    by_design, plain = (u.sum() / u.std() for u in scores)
    a, b, c, d = cells = np.array([120, 0, 240, 120]) * 300 / 480 + 0.5
    reach = stats.t.ppf(0.975, 299) * np.sqrt((1 / cells).sum()) * plain / by_design
    assert rule.odds_ratio_low == near(a * d / (b * c) / np.exp(reach))
