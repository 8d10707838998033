import json

import pytest

from itemsift.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.csv").write_text("bread,butter\n" * 40 + "tea,lemon\n" * 30 + "tea\n" * 10)
    (tmp_path / "later.csv").write_text("bread,butter\n" * 20 + "tea\n" * 20 + "jam\n")
    (tmp_path / "parents.csv").write_text("item,parent\ntea,drinks\nbread,bakery\n")

    def run(line, rows=None):
        status = main([*line.split(), *(["--format", "json"] if rows else [])])
        out, err = capsys.readouterr()
        return json.loads(out)[rows] if rows else (status, out, err)

    return run


def test_rules_from_mine_and_from_frequent(run):
    rules = run("rules shop.csv --consequent lemon", "rules")
    assert [(r["antecedents"], r["confidence"]) for r in rules] == [(["tea"], 0.75)]
    rules = run("rules shop.csv --min-count 35 --min-confidence 0.9 --sort-by lift", "rules")
    assert sorted(r["consequents"] for r in rules) == [["bread"], ["butter"]]
    status, out, _ = run("rules shop.csv --hierarchy parents.csv --level 1 --negate drinks")
    assert status == 0 and "{not drinks}" in out


def test_recommend(run):
    status, out, err = run("recommend shop.csv --rules --basket tea,jam")
    assert status == 0 and "lemon" in out and (out + err).count("1 item: jam") == 1
    rows = run("recommend shop.csv --baskets later.csv -k 100", "recommendations")
    assert [(r["basket"], r["item"]) for r in rows] == [(i, "lemon") for i in range(20, 40)]


def test_validate(run):
    rows = run("validate shop.csv later.csv", "itemsets")
    assert [(r["items"][0], r["confirmed"]) for r in rows] == [("bread", True), ("lemon", False)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules shop.csv --min-support 0.1 --given size", "--given is an option of `mine`"),
        ("rules shop.csv --min-count 3 --no-filter", "--no-filter is an option of `mine`"),
        ("rules shop.csv --kind closed", "need --min-support"),
        ("rules nowhere.csv --min-confidence 50", "from 0 to 1"),
        ("validate shop.csv later.csv -o later.csv", "is an input file"),
        ("recommend shop.csv --baskets later.csv -o later.csv", "is an input file"),
    ],
)
def test_bad_options(run, line, message):
    status, _, err = run(line)
    assert status == 2 and message in err
