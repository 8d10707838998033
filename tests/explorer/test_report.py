"""The saved report, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import itemsift
from itemsift.miners.selfsufficient import content


def listed(page):
    """The items of each row."""
    rows = page.eval_on_selector_all(
        "#list tbody tr",
        "rows => rows.map(row => [...row.querySelectorAll('.chip')].map(c => c.textContent))",
    )
    return list(map(tuple, rows))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def lit(page):
    return sorted(texts(page, ".node.selected title"))


def test_says_what_was_read_and_found(report, found):
    page = report(found)
    assert listed(page) == found["items"]
    assert "7 findings in 5,000 records with 24 different items" in page.inner_text("#lede")
    assert found.run.method in texts(page, "#account p")
    assert texts(page, "#list td.count") == [f"{count:,}" for count in found["count"]]
    assert page.locator(".caution:visible, #settings").count() == 0


def test_sorts_by_each_column_both_ways(report, found):
    page = report(found)
    for column, key in {
        "count": lambda row: -row.count,
        "lift": lambda row: -row.lift,
        "expected": lambda row: -row.count / row.lift,
        "leverage": lambda row: -row.leverage,
        "log10P": lambda row: row.log10_p,
        "items": lambda row: row.items,
    }.items():
        wanted = [row.items for row in sorted(found, key=key)]
        for order in wanted, wanted[::-1]:
            page.click(f"th.{column} button")
            assert listed(page) == order


def test_search_needs_every_word_and_fades_the_map(report, found):
    page = report(found)
    page.fill("#search", "TONIC, gi")
    assert listed(page) == [("gin", "limes", "tonic")]
    assert sorted(texts(page, ".node:not(.faded) title")) == ["gin", "limes", "tonic"]
    page.fill("#search", "gin bread")
    assert listed(page) == []
    assert page.inner_text("#no-rows") == "No itemset here matches."


def test_a_row_selects_in_the_panel_and_on_the_map(report, found, baskets):
    page, items = report(found), ["gin", "limes", "tonic"]
    page.click("#list tbody tr:has-text('limes')")
    assert texts(page, "#detail h2 .chip") == lit(page) == items
    assert page.locator("line.selected").count() == 3
    assert page.inner_text("#reason") == str(found.explain(items))

    def count(wanted):
        return sum(set(wanted) <= set(basket) for basket in baskets)

    rests = {item: count(set(items) - {item}) for item in items}
    expected = sorted((count([item]) * rests[item] / len(baskets) for item in items), reverse=True)
    assert texts(page, ".bars b") == [f"{value:.0f}" for value in (count(items), *expected)]
    confidences = sorted((count(items) / rest for rest in rests.values()), reverse=True)
    assert texts(page, "#rules b") == [f"{value:.0%}" for value in confidences]


def test_the_map_selects_in_the_table(report, found):
    page = report(found)
    page.get_by_role("button", name="pesto", exact=True).click()
    assert listed(page) == [("parmesan", "pasta", "pesto")]
    page.locator("line:has-text('coffee')").dispatch_event("click")
    assert len(listed(page)) == len(found)
    assert texts(page, "tr[aria-selected=true] .chip") == lit(page) == ["coffee", "filters"]


def test_a_rejected_itemset_leads_to_the_one_that_explains_it(report, found):
    page = report(found)
    page.click("#lists [value=rejected]")
    assert listed(page) == found.rejected["items"]
    page.click("#list tbody tr:has-text('gin'):has-text('tonic')")
    assert page.inner_text(".verdict") == "A larger finding explains this"
    assert page.inner_text("#reason") == str(found.explain(["gin", "tonic"]))
    assert page.locator(".bars .unbeaten").count() == 1
    page.click("button:text('+ limes')")
    assert texts(page, "tr[aria-selected=true] .chip") == ["gin", "limes", "tonic"]


def test_works_by_keyboard(report, found):
    page = report(found)

    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("th.lift button")
    page.keyboard.press("Enter")
    by_lift = [list(row.items) for row in sorted(found, key=lambda row: -row.lift)]
    tab_to("tbody tr")
    for key, place in ("Home", 0), ("ArrowDown", 1), ("End", -1), ("ArrowUp", -2):
        page.keyboard.press(key)
        assert texts(page, "#detail h2 .chip") == by_lift[place]
    tab_to(".node")
    for key in "ArrowRight", "ArrowRight", "Enter":
        page.keyboard.press(key)
    assert listed(page) == [found[1].items]


def test_names_stay_text_and_fit_a_phone(report, odd_names, odd_baskets):
    page = report(itemsift.mine(odd_baskets))
    page.set_viewport_size({"width": 360, "height": 700})
    assert sorted(name for row in listed(page) for name in row) == sorted(odd_names)
    assert sorted(texts(page, ".node title")) == sorted(odd_names)
    for row, items in zip(page.locator("#list tbody tr").all(), listed(page), strict=True):
        row.click()
        assert texts(page, "#detail h2 .chip") == list(items)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("img").count() == 0
    page.fill("#search", "creme brulee")
    assert len(listed(page)) == 1


def test_an_empty_result_says_why(report):
    page = report(itemsift.mine([["a", "b"], ["b", "c"], ["a"]]))
    assert "No findings" in page.inner_text("#lede")
    assert "Nothing was found" in page.inner_text("#no-rows")
    expect(page.locator("#map")).to_be_hidden()


def test_a_partial_result_is_marked(report, baskets):
    with pytest.warns(itemsift.PartialResultWarning):
        partial = itemsift.mine(baskets, time_limit=1e-9)
    assert report(partial).inner_text("#cautions").strip() == partial.run.partial_mark


def test_a_long_list_comes_in_pages_and_a_cut_is_marked(report, monkeypatch):
    found = itemsift.mine([[f"a{pair}", f"b{pair}"] for pair in range(260)] * 8, k=None)
    monkeypatch.setattr(content, "MOST_ROWS", 250)
    with pytest.warns(UserWarning, match="first 250 of 260"):
        page = report(found)
    assert "first 250 of 260 findings" in page.inner_text("#cautions")
    page.click("#next")
    assert listed(page) == found["items"][100:200]
    page.locator("#list tbody tr").last.click()
    page.keyboard.press("ArrowDown")
    assert listed(page) == found["items"][200:250]
    expect(page.locator("tr[aria-selected=true]")).to_be_in_viewport()


def test_another_kind_of_result_is_a_plain_table(report, odd_names, odd_baskets):
    page = report(itemsift.frequent(odd_baskets, min_count=1))
    assert page.locator("tbody tr").count() == 9
    assert all(name in page.inner_text("tbody") for name in odd_names)


def test_the_file_holds_no_records(tmp_path, baskets):
    lines = [f"customer{n},{item}" for n, items in enumerate(baskets) for item in items]
    (tmp_path / "orders.csv").write_text("\n".join(["who,what", *lines, "customer7,secret"]))
    html = itemsift.mine(itemsift.read(tmp_path / "orders.csv", id="who", item="what")).to_html()
    assert "parmesan" in html
    assert not re.search(f"customer|secret|{tmp_path.name}", html)
