import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from itemsift import PartialResultWarning
from itemsift.kernels.csr import CSR

ROWS = [["b", "a"], ["c"], ["d", "a", "c"], [], ["b", "d"]]


@given(st.lists(st.lists(st.integers(-5, 300), unique=True, max_size=6), max_size=12))
def test_items_come_out_sorted(itemsets, rows):
    assert [row.items for row in itemsets(rows)] == [tuple(sorted(row)) for row in rows]


def test_mixed_labels_keep_their_types(itemsets):
    assert itemsets([["10", (1, 2), 10, 9.5]])[0].items == (9.5, 10, "10", (1, 2))


def test_rows_are_plain_python_values(itemsets):
    found = itemsets([["b", "a"]], lift=[1.5], closure=CSR.from_lists([[1, 0]]))
    assert repr(found[0]) == (
        "Itemset(items=('a', 'b'), count=1, lift=1.5, closure=('b', 'never used'))"
    )
    assert {found[0], found[-1], pickle.loads(pickle.dumps(found[0]))} == {found[0]}


@given(st.slices(len(ROWS)))
def test_slices_as_a_list_does(itemsets, part):
    found = itemsets(ROWS)
    assert list(found)[part] == list(found[part])


def test_picks_by_number_mask_and_name(itemsets):
    found = itemsets(ROWS)
    assert found[-3].items == ("a", "c", "d")
    assert found[[4, 0]]["items"] == [("b", "d"), ("a", "b")]
    assert found[found["count"] > 3]["count"].tolist() == [4, 5]
    assert len(found[[]]) == 0
    with pytest.raises(IndexError):
        found[5]


def test_the_partial_mark_survives_slicing_and_pickling(itemsets):
    found = pickle.loads(pickle.dumps(itemsets(ROWS, stopped_by="time_limit")[1:]))
    assert (len(found), found.complete, found.exact_up_to) == (4, False, 2)


def test_sorts_when_rows_times_labels_exceed_32_bits(itemsets):
    rows = np.arange(100_000).reshape(-1, 2)
    assert itemsets(rows[:, ::-1].tolist())["items"] == list(map(tuple, rows.tolist()))


def test_only_a_stopped_run_warns(itemsets):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        itemsets(ROWS).run.warn_if_partial()
        itemsets(ROWS, stopped_by="memory_limit").run.warn_if_partial()
    (warning,) = caught
    assert (warning.category, warning.filename) == (PartialResultWarning, __file__)
    assert "memory limit" in str(warning.message)
