"""Workbooks, Markdown tables and the paragraph on methods, each read back by another library."""

import math
import re
import zipfile
from html import unescape

import fastexcel
import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt

import itemsift
from itemsift.cli import main
from itemsift.errors import InputError
from itemsift.results import workbook

NAMES = [
    *("=1+1", "+A1", "@x", "{=SUM(A1)}", "007", "1e5", "2024-03-01", "TRUE", "http://a.example"),
    *("<r>a&b</r>", "<b>x</b>", "a|b", "a\\|b", "*a*", "_a_", "a_b", "`a`", "[a](b)", "&amp;"),
    *("~~a~~", "$a$", "_x0041_", "crème 寿司", "www.a.example"),
]


def sheets(path):
    book = fastexcel.read_excel(path)
    return {
        name: book.load_sheet(name, header_row=None if name == "About" else 0).to_polars()
        for name in book.sheet_names
    }


@pytest.fixture(scope="module")
def survey():
    rng, n = np.random.default_rng(0), 900
    smokes = rng.random(n) < 0.4
    coughs = np.where(rng.random(n) < 0.2 + 0.4 * smokes, "yes", "no").tolist()
    columns = {"smoker": np.where(smokes, "yes", "no"), "cough": [None] * 9 + coughs[9:]}
    columns |= {"sex": [*rng.choice(["f", "m"], n - 5).tolist(), *[None] * 5]}
    columns |= {"w": rng.uniform(1, 3, n), "psu": np.arange(n) % 4, "region": np.arange(n) // 90}
    return pl.DataFrame(columns)


def test_text_stays_text_and_numbers_are_numbers(itemsets, tmp_path):
    lifts = np.arange(len(NAMES)) / 7
    itemsets([[name] for name in NAMES], lift=lifts, label=NAMES).save(path := tmp_path / "a.xlsx")
    rows = sheets(path)["Itemsets"]
    assert rows["items"].to_list() == rows["label"].to_list() == NAMES
    assert rows["lift"].to_list() == pytest.approx(list(lifts), rel=1e-15)
    assert rows["count"].to_list() == list(range(1, len(NAMES) + 1))
    xml = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode()
    assert not re.search("<f[ >]|<hyperlink", xml)


def test_odd_values_and_the_mark_of_a_partial_result(itemsets, tmp_path):
    columns = {"ratio": [math.inf, math.nan], "id": [2**60, 2**60 + 1], "held": [True, False]}
    result = itemsets([["b", "a, c"], ["x\x1b"]], stopped_by="time_limit", **columns)
    result.to_excel(path := tmp_path / "a.xlsx")
    rows, about = sheets(path).values()
    assert rows.drop("count", "partial").rows() == [
        ('"a, c", b', "inf", str(2**60), True),
        ("x\\x1b", None, str(2**60 + 1), False),
    ]
    assert rows["partial"][1] == dict(about.rows())["Partial"] == result.run.partial_mark
    assert result.run.partial_mark in result.methods()
    assert result.run.partial_mark in result.to_markdown()


def test_what_does_not_fit_is_refused_and_the_old_file_stays(itemsets, tmp_path, monkeypatch):
    (path := tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(InputError, match="at most 32,767 characters"):
        itemsets([["a" * 40_000]]).save(path)
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="the result has 3 itemsets"):
        itemsets([["a"], ["b"], ["c"]]).save(path)
    assert path.read_text() == "old"


def test_markdown_renders_as_the_names_themselves(itemsets):
    text = itemsets([[name] for name in NAMES], notes=("A <note>.",)).to_markdown()
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    cells = [
        line.split(">", 1)[1] for line in html.splitlines() if 'td style="text-align:l' in line
    ]
    assert all(cell.count("<") == 1 for cell in cells)
    assert [unescape(cell.removesuffix("</td>")) for cell in cells] == NAMES
    assert "Made for a test." in html and "<p>A &lt;note&gt;.</p>" in html


def test_every_kind_of_result(survey, tmp_path):
    data = itemsift.read(survey.select("smoker", "cough", "sex"), layout="table")
    found, baskets = itemsift.mine(data), [["a", "b"]] * 30 + [["c"]] * 30
    suggested = itemsift.mine(baskets).rules().recommend_many([["a"]])
    others = itemsift.frequent(data, min_support=0.1), itemsift.summarize(baskets), suggested
    for result in found, found.rejected, found.rules(), found.validate(data), *others:
        result.save(path := tmp_path / "a.xlsx")
        rows, *_, about = sheets(path).values()
        assert (rows.columns, len(rows)) == (list(result.columns), len(result))
        assert dict(about.rows())["For a paper"] == result.methods()
        assert dict(about.rows())["Method"] == result.run.method
        assert result.to_markdown().count("\n| ") == len(result) + 2


def test_the_command_writes_both(survey, tmp_path):
    survey.select("smoker", "cough").write_csv(source := tmp_path / "survey.csv")
    for name in "a.xlsx", "a.md":
        assert main(["mine", str(source), "--layout=table", "-o", str(tmp_path / name)]) == 0
    assert list(sheets(tmp_path / "a.xlsx")) == ["Itemsets", "Rejected", "About"]
    assert "| cough=yes, smoker=yes |" in (tmp_path / "a.md").read_text()


def test_rules_of_a_table_print_the_odds_ratio():
    rows = [("y", "y")] * 40 + [("y", "n")] * 10 + [("n", "y")] * 20 + [("n", "n")] * 40
    rules = itemsift.mine(pl.DataFrame(rows, ["a", "b"], orient="row"), layout="table").rules()
    many = rules[[0] * 2500]
    for text in str(rules), rules.to_markdown(), rules._repr_html_(), many.to_text():
        assert "odds_ratio (95% CI)" in text and "8.00 (3.33 to 19.2)" in text  # Woolf's
    assert "odds" not in str(itemsift.mine([["a", "b"]] * 30 + [["c"]] * 30).rules())


def test_methods(survey):
    design = {"weight": "w", "cluster": "psu", "design_strata": "region"}
    found = itemsift.mine(survey, layout="table", given="sex", **design)
    for part in [
        "900 records with 4 items",
        f"itemsift {itemsift.__version__}",
        "Webb and Vreeken",
        "left out 5 records with a blank sex",
        "all of its variables were known",
        "within 2 strata of sex",
        "the sampling weights (w), 40 clusters (psu) and 10 design strata (region)",
        "30 degrees of freedom",
        "held at 0.05",
        f"for pairs it was {0.05 / 12:.2g}",
    ]:
        assert part in found.methods()
    assert "Taylor linearisation" in found.rules().methods()
    assert "Holm's correction" in found.validate(survey).methods()
    plain = itemsift.mine(survey.select("smoker", "cough"), layout="table", correction=False)
    assert "Fisher's exact test" in plain.methods() and "no correction" in plain.methods()
    assert "weight" not in plain.methods()
