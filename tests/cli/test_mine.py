import inspect
import json

import polars as pl
import pytest

import itemsift
from itemsift.cli import build_parser
from itemsift.cli.demo_data import HABITS
from itemsift.cli.options.mining import mining_options


def test_the_demo_finds_its_habits_and_explains_two_absences(command):
    found = json.loads(command("demo", "--format", "json").out)
    assert sorted(row["items"] for row in found["itemsets"]) == sorted(map(sorted, HABITS))
    printed = command("demo")
    assert printed.status == 0
    assert "{gin, limes, tonic}" in printed.out
    assert "{bananas, milk}" in printed.out


def test_json_has_the_promised_outline(command, shop):
    found = json.loads(command("mine", shop, "--format", "json").out)
    assert (found["n_records"], found["n_items"], found["complete"]) == (5000, 24, True)
    names = {"items", "count", "support", "leverage", "lift", "p_value", "log10_p"}
    assert set(found["itemsets"][0]) == set(found["rejected"][0]) == names


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("-k 3 --measure lift", {"k": 3, "measure": "lift"}),
        ("-k all --max-size 2 --alpha 1e-80", {"k": None, "max_size": 2, "alpha": 1e-80}),
        (
            "--including gin,pasta --excluding limes",
            {"including": ["gin", "pasta"], "excluding": ["limes"]},
        ),
        ("--including gin --including pasta", {"including": ["gin", "pasta"]}),
        ("--given size", {"given": "size"}),
        ("--negate --max-size 2", {"negate": True, "max_size": 2}),
        ("--negate gin", {"negate": ["gin"]}),
        ("--no-filter --closures", {"filter": False, "closures": True}),
        ("--no-correction --no-redundancy", {"correction": False, "redundancy": False}),
        ("--threads 1 --time-limit 600 --memory-limit 4GB --no-progress", {}),
    ],
)
def test_flags_do_what_options_do(command, shop, flags, options):
    ran = command("mine", shop, "--format", "csv", *flags.split())
    assert (ran.status, ran.out) == (0, itemsift.mine(shop, **options).to_csv())


def test_every_option_of_mine_has_a_flag(shop):
    flags = mining_options(build_parser().parse_args(["mine", str(shop)]), itemsift.read(shop))
    parameters = inspect.signature(itemsift.mine).parameters.values()
    assert {p.name for p in parameters if p.kind is p.KEYWORD_ONLY} <= set(flags)


def test_rejected_itemsets_can_be_listed(command, shop):
    assert "{gin, tonic}" in command("mine", shop, "--rejected").out


def test_the_extension_picks_the_format(command, shop, tmp_path):
    ran = command("mine", shop, "-o", tmp_path / "found.parquet")
    assert (ran.status, ran.out) == (0, "")
    assert "Wrote 7 itemsets" in ran.err
    assert pl.read_parquet(tmp_path / "found.parquet").equals(itemsift.mine(shop).to_polars())


def test_finding_nothing_is_no_error(command, tmp_path):
    path = tmp_path / "few.csv"
    path.write_text("a,b\na,c\nb,c,d\n")
    ran = command("mine", path, "--layout", "baskets", "--format", "json")
    found = json.loads(ran.out)
    assert (ran.status, found["itemsets"]) == (0, [])
    assert found["notes"][0] in ran.err


@pytest.mark.parametrize(
    ("items", "verdict"),
    [
        (["gin", "tonic", "limes"], "self-sufficient"),
        (["gin,tonic"], "not-independently-productive"),
        (["milk", "bananas"], "not-productive"),
        (["nappies", "baby wipes", "-k", "1"], "outside-top-k"),
    ],
)
def test_explain(command, shop, items, verdict):
    assert (
        json.loads(command("explain", shop, *items, "--format", "json").out)["verdict"] == verdict
    )


def test_explain_prints_the_sentence(command, shop):
    sentence = itemsift.explain(shop, ["gin", "tonic"])
    assert command("explain", shop, "gin", "tonic").out == f"{sentence}\n"


def test_the_demo_writes_its_files_but_replaces_none(command, tmp_path):
    assert command("demo", "--files", tmp_path / "new").status == 0
    assert command("demo", "--files", tmp_path / "new").status == 0
    (tmp_path / "survey.csv").write_text("mine")
    refused = command("demo", "--files", tmp_path)
    assert refused.status == 2
    assert "survey.csv exists" in refused.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new", "survey.csv"]
    assert (tmp_path / "survey.csv").read_text() == "mine"


def test_help_lists_the_main_options_first_and_once(capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args(["mine", "--help"])
    groups = capsys.readouterr().out.split("\n\n")
    first = next(group for group in groups if "\n  -" in group)
    assert first.startswith("main options:\n  -k")
    assert [group for group in groups if "\n  --given" in group] == [first]
