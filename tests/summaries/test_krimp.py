import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import summaries as oracle

import itemsift
from itemsift import synthetic


def krimp(data, **options):
    return itemsift.summarize(data, among=0, **options)


@st.composite
def repetitive_records(draw):
    kinds = st.tuples(st.sets(st.sampled_from("abcdefg"), min_size=1), st.integers(1, 12))
    return [
        record for record, n in draw(st.lists(kinds, min_size=1, max_size=12)) for _ in range(n)
    ]


def assert_like_the_oracle(records, min_count, kind):
    found = krimp(list(map(list, records)), min_count=min_count, candidates=kind)
    table = oracle.krimp(records, oracle.itemsets(records, min_count, kind == "closed"))
    assert set(found["items"]) == table
    assert {code.items: code.usage for code in found.codes_in_use()} == oracle.usage(records, table)
    assert found.bits == pytest.approx(oracle.encoded_bits(records, table))
    assert found.baseline_bits == pytest.approx(oracle.encoded_bits(records, []))
    assert [row.count for row in found] == [oracle.count(records, row.items) for row in found]
    return found


@settings(max_examples=80)
@given(repetitive_records(), st.integers(1, 8), st.sampled_from(["closed", "all"]))
def test_the_code_table_is_the_oracles(records, min_count, kind):
    assert_like_the_oracle(records, min_count, kind)


def test_a_table_that_outgrows_its_slots_on_several_blocks_is_the_oracles():
    random = np.random.default_rng(1)
    kinds = [set(random.choice(20, 3, replace=False).tolist()) for _ in range(40)]
    records = [kinds[kind] for kind in random.integers(40, size=600)]
    assert len(assert_like_the_oracle(records, 3, "closed")) > 32


def test_row_order_changes_nothing():
    records = [line.split() for line in b"".join(synthetic.planted(600).basket_text()).splitlines()]
    assert list(krimp(records, min_count=9)) == list(krimp(records[::-1], min_count=9))


def test_planted_itemsets_cover_the_most_area():
    data = synthetic.planted(5000, n_itemsets=5, supports=(0.05, 0.15), pool=100, noise=0.005)
    found = krimp(data, min_support=0.03)
    assert set(found["items"][:5]) == set(data.truth.itemsets)
    areas = [row.usage * len(row.items) for row in found]
    assert areas == sorted(areas, reverse=True)


@pytest.mark.parametrize(
    ("name", "min_count", "most"), [("mushroom", 400, 0.5), ("chess", 2200, 0.7)]
)
def test_the_code_table_rebuilds_real_data(shared, name, min_count, most):
    data = itemsift.read(shared / f"data/benchmark/{name}.dat.gz")
    found = krimp(data, min_count=min_count)
    rebuilt, used = {item: [] for item in data.items}, {}
    for record, cover in enumerate(found.cover()):
        for items in cover:
            used[items] = used.get(items, 0) + 1
            for item in items:
                rebuilt[item].append(record)
    assert rebuilt == {item: data.records([item]) for item in data.items}
    assert used == {code.items: code.usage for code in found.codes_in_use()}
    assert found.ratio < most
