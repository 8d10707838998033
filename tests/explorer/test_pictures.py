"""The network's layout, the plots, and the bulk explanations that the page is made from."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import itemsift
from itemsift.miners.selfsufficient.content import network_of
from itemsift.report.layout import WIDTH, arrange


def assert_legible(centres, sizes):
    assert np.all(centres - sizes / 2 > -1e-6)
    assert np.all(centres[:, 0] + sizes[:, 0] / 2 < WIDTH + 10)
    for a, b in combinations(range(len(sizes)), 2):
        assert np.any(np.abs(centres[a] - centres[b]) >= (sizes[a] + sizes[b]) / 2)


@settings(max_examples=15)
@given(st.integers(2, 120), st.integers(1, 200), st.integers(0, 1000))
def test_boxes_never_overlap_or_leave_the_picture(n, n_links, seed):
    random = np.random.default_rng(seed)
    links = np.array([random.choice(n, 2, replace=False) for _ in range(n_links)])
    boxes, links = np.unique(links, return_inverse=True)
    sizes = random.uniform([20, 24], [240, 52], (len(boxes), 2))
    centres, groups = arrange(sizes, links)
    assert_legible(centres, sizes)
    assert np.all(groups[links[:, 0]] == groups[links[:, 1]])


@pytest.mark.parametrize("name", ["groceries.csv", "adult.data.gz"])
def test_the_network_links_the_items_that_share_an_itemset(shared, name):
    found = itemsift.mine(shared / "data/wild" / name)
    drawn = network_of(found[:100])
    linked = {frozenset(drawn.nodes[end].name for end in link.ends) for link in drawn.links}
    assert linked == {frozenset(pair) for row in found for pair in combinations(row.items, 2)}
    boxes = np.array([[node.x, node.y, node.width, node.height] for node in drawn.nodes])
    assert_legible(boxes[:, :2], boxes[:, 2:])


@pytest.mark.parametrize("options", [{}, {"given": "size"}, {"filter": False}])
def test_bulk_explanations_equal_single_ones(baskets, options):
    found = itemsift.mine(baskets, **options)
    for itemsets in found, found.rejected:
        assert found.explain_all(itemsets) == [found.explain(row.items) for row in itemsets]


def test_bars_show_observed_and_expected_counts(found):
    observed, expected = found.plot(kind="bars", n=3).axes[0].containers
    assert list(observed.datavalues) == list(found["count"][:3])
    partitions = [found.explain(row.items).partitions for row in found[:3]]
    assert expected.datavalues == pytest.approx([max(p.expected for p in ps) for ps in partitions])


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", ["network", "bars"])
def test_plots_save_as_png_and_svg_whatever_the_names(odd_baskets, tmp_path, kind):
    found = itemsift.mine(odd_baskets)
    figure = found.plot(tmp_path / "plot.svg", kind=kind)
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
    found.plot(tmp_path / "plot.png", kind=kind)
    for picture in (tmp_path / "plot.png").read_bytes(), figure._repr_png_():
        assert picture.startswith(b"\x89PNG")


def test_a_plot_marks_an_empty_partial_result(baskets):
    with pytest.warns(itemsift.PartialResultWarning):
        partial = itemsift.mine(baskets, time_limit=1e-9)
    assert partial.run.partial_mark in partial.plot().axes[0].get_title("left")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kind": "pie"}, "kind must be"), ({"n": 0}, "n must be"), ({"path": "a.doc"}, ".png")],
)
def test_bad_plot_options_get_a_message(found, options, message):
    with pytest.raises(itemsift.InputError, match=message):
        found.plot(**options)
