"""The paper's examples, and the results of Webb's own program on public data."""

import csv
import gzip
import os
from functools import cache
from itertools import product

import pytest
from selfsufficient.cases import Case

import itemsift

NAMES = "chess", "connect", "mushroom", "nips", "retail", "T10I4D100K"
RUNS = list(product(NAMES, ["leverage", "lift"], [100, 1000]))
RUNS.remove(("nips", "leverage", 1000))  # his program does not finish it


@cache
def benchmark(shared, name):
    return itemsift.read(shared / "data" / "benchmark" / f"{name}.dat.gz")


def single_precision(value):
    return pytest.approx(value, rel=1e-5, abs=1e-6)


def test_every_expected_file_is_compared(shared):
    names = {f"{name}.{measure}.{k}.tsv" for name, measure, k in RUNS}
    assert {path.name for path in (shared / "expected").glob("*.tsv")} == names


@pytest.mark.parametrize(("name", "measure", "k"), RUNS)
def test_webbs_program(shared, name, measure, k):
    with (shared / "expected" / f"{name}.{measure}.{k}.tsv").open() as file:
        his = {frozenset(row["items"].split()): row for row in csv.DictReader(file, delimiter="\t")}
    found = itemsift.mine(benchmark(shared, name), k=k, measure=measure, adjust=False)
    ours = {frozenset(row.items): row for row in [*found, *found.rejected]}
    his_values = {items: float(row["value"]) for items, row in his.items()}
    our_values = {items: getattr(row, measure) for items, row in ours.items()}

    assert sorted(our_values.values()) == single_precision(sorted(his_values.values()))
    last = min(his_values.values())
    for items in his.keys() ^ ours.keys():  # he breaks ties at the k-th value by row order
        assert (his_values | our_values)[items] == single_precision(last)
    for items in his.keys() & ours.keys():
        assert ours[items].count == int(his[items]["count"])
        assert our_values[items] == single_precision(his_values[items])
        assert ours[items].p_value == pytest.approx(float(his[items]["p"]), rel=1e-4, abs=1e-300)
    if his.keys() == ours.keys():
        sufficient = {items for items, row in his.items() if row["self_sufficient"] == "true"}
        assert {frozenset(row.items) for row in found} == sufficient


@pytest.mark.skipif("NUMBA_BOUNDSCHECK" in os.environ, reason="too long with index checks")
def test_table_ii(shared):
    with gzip.open(shared / "data" / "benchmark" / "nips.dat.gz", "rt") as file:
        records = [line.split() for line in file]
    for rare in range(4770):  # the words that the reduced vocabulary lacks
        records[rare % len(records)].append(f"rare {rare}")
    found = itemsift.mine(records, k=None, adjust=False)
    table = (shared / "expected" / "nips-table-2.txt").read_text().splitlines()
    assert [set(row.items) for row in found[:25]] == [set(line.split()) for line in table]
    assert (len(found), len(found) + len(found.rejected)) == (24_451, 41_910)
    assert sorted(len(row.items) for row in found)[-3:] == [6, 7, 7]


def test_female_adds_nothing_to_pregnant_and_edema():
    records = (
        [{"female", "pregnant", "edema"}] * 30
        + [{"female", "pregnant"}] * 20
        + [{"female", "edema"}] * 5
        + [{"female"}] * 145
        + [{"edema"}] * 5
        + [set()] * 195
    )
    found, *_ = Case(records).check()
    assert {("female", "pregnant"), ("edema", "pregnant")} <= {row.items for row in found}
    said = found.explain(["female", "pregnant", "edema"])
    assert said.verdict == "redundant"
    assert (said.subsuming_item, said.subsumed) == ("female", ("pregnant",))


def test_fire_needs_fuel_oxygen_and_heat_together():
    causes = "fuel", "heat", "oxygen"
    records = [
        {cause for cause, there in zip(causes, present, strict=True) if there}
        | ({"fire"} if all(present) else set())
        for present in product([True, False], repeat=3)
    ] * 100
    # As it stands, fire implies each cause, which makes every larger itemset redundant.
    assert Case(records).mine().explain(["fire", *causes]).verdict == "redundant"
    false_alarms = [record | {"fire"} for record in records[:8]]
    for found, *_ in Case(records).check(redundancy=False), Case(records + false_alarms).check():
        assert [row.items for row in found] == [("fire", *causes)]
        assert len(found.rejected) == 6
        said = found.explain(["fire", "oxygen"])
        assert said.verdict == "not-independently-productive"
        assert said.supersets == (("fire", *causes),)
