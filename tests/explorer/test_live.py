"""The served page, in Chromium."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import itemsift


@pytest.fixture
def page(visit, serve, baskets):
    return visit(serve(baskets).url)


def add(page, picker, *names):
    chosen = page.locator(f"#{picker} .removable")
    for name in names:
        before = chosen.count()
        page.fill(f"#{picker} input", name)
        page.keyboard.press("Enter")
        expect(chosen).to_have_count(before + 1)


def pick(page, *names):
    while page.locator("#pick .removable").count():
        page.click("#pick .removable")
    add(page, "pick", *names)


def search_again(page):
    with page.expect_response("**/search"):
        page.click("#mine")
    expect(page.locator("#mine")).to_be_enabled()


def download(page, name):
    with page.expect_download() as started:
        page.click(f"#downloads a:text-is('{name}')")
    return started.value.path().read_text("utf-8")


def test_explains_any_items(page, found):
    for items, verdict in [
        (["milk", "bananas"], "No clear sign that these go together"),
        (["gin", "tonic"], "A larger finding explains this"),
        (["candles", "gin", "soap", "nappies", "pesto"], "No clear sign that these go together"),
        (["coffee", "filters"], "These really go together"),
    ]:
        pick(page, *items)
        expect(page.locator("#reason")).to_have_text(str(found.explain(items)))
        expect(page.locator(".verdict")).to_have_text(verdict)
    expect(page.locator("tr[aria-selected=true] .chip")).to_have_text(["coffee", "filters"])


def test_completes_part_of_a_name_and_reports_an_unknown_one(page):
    pick(page, "PARM")
    expect(page.locator("#pick .removable")).to_have_text(["parmesan"])
    page.fill("#pick input", "bannanas")
    page.keyboard.press("Enter")
    expect(page.locator("#panel .problem")).to_contain_text("Did you mean 'bananas'?")
    expect(page.locator("#pick .removable")).to_have_text(["parmesan"])


def test_shows_the_matching_records(page, baskets):
    rows = [row for row, basket in enumerate(baskets) if {"bread", "butter"} <= set(basket)]
    page.click("#records summary")
    page.click("#records button")
    expect(page.locator("#records li b")).to_have_text([f"Record {r + 1}" for r in rows[:20]])
    others = [" · ".join(sorted(set(baskets[row]) - {"bread", "butter"})) for row in rows[:20]]
    expect(page.locator("#records li p")).to_have_text(others)
    expect(page.locator("#records")).to_contain_text(f"{len(rows)} records")


def test_recommends_for_a_basket(page):
    pick(page, "gin", "tonic")
    page.click("#recommend summary")
    expect(page.locator("#recommend .chip")).to_have_text(["limes"])


def test_gives_the_range_models_bounds(page, baskets):
    pick(page, "bananas", "milk")
    page.click("#bounds summary")
    edges = page.get_by_label("Edges of the bands")
    for typed in [0.1, 0.5], [0.1]:
        model = itemsift.ranges(baskets, edges=typed)
        edges.fill(", ".join(map(str, typed)))
        edges.press("Enter")
        counts = dict.fromkeys(f"{n:,}" for n in model.bounds(["bananas", "milk"]))
        shares = dict.fromkeys(f"{s:.1%}" for s in model.confidence(["bananas"], ["milk"]))
        expect(page.locator("#bounds li b")).to_have_text(
            [f"Records: {' to '.join(counts)}", f"Confidence: {' to '.join(shares)}"]
        )
    edges.fill("low")
    edges.press("Enter")
    expect(page.locator("#bounds .caution")).to_contain_text("must be numbers")


def test_mines_again_and_downloads_that_result(page, baskets):
    page.fill("[name=k]", "4")
    page.select_option("[name=measure]", "lift")
    page.fill("[name=max_size]", "2")
    add(page, "given", "size")
    add(page, "including", "gin", "pasta")
    page.fill("#excluding input", "limes")  # and no Enter
    search_again(page)
    constraints = {"max_size": 2, "including": ["gin", "pasta"], "excluding": ["limes"]}
    wanted = itemsift.mine(baskets, k=4, measure="lift", given="size", **constraints)
    assert len(wanted) == 3
    expect(page.locator("#list td.items")).to_have_text(list(map(" ".join, wanted["items"])))
    assert download(page, "CSV") == wanted.to_csv()
    assert download(page, "JSON") == wanted.to_json()
    assert download(page, "Rules") == wanted.rules().to_csv()
    assert download(page, "Report") == wanted.to_html()
    page.reload()
    expect(page.locator("#including .removable")).to_have_text(["gin", "pasta"])


def test_a_bad_setting_gets_a_message_and_keeps_the_result(page, found):
    page.fill("[name=k]", "0")
    search_again(page)
    expect(page.locator("#settings .problem")).to_contain_text("k must be a whole number")
    expect(page.locator("#list tbody tr")).to_have_count(len(found))


@pytest.mark.filterwarnings("ignore::itemsift.PartialResultWarning")
def test_cancelling_gives_a_marked_partial_result(visit, serve):
    endless = np.random.default_rng(0).random((50_000, 200)) < 0.5
    endless[:, 1] = endless[:, 0]
    page = visit(serve(endless, max_size=2, threads=1).url)
    page.fill("[name=max_size]", "")
    page.click("#mine")
    expect(page.locator("#progress span")).to_contain_text(re.compile("sets of [3-9] items"))
    expect(page.locator("#cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#cautions")).to_contain_text("the Cancel button stopped the search")
    expect(page.locator("#list .chip")).to_have_text(["0", "1"])
    assert json.loads(download(page, "JSON"))["complete"] is False


def test_odd_names_make_the_round_trip(visit, serve, odd_names, odd_baskets):
    page = visit(serve(odd_baskets).url)
    page.click("#records summary")
    pick(page, *odd_names[:1])
    expect(page.locator("#records li p").first).to_have_text(odd_names[1])
    add(page, "pick", *odd_names[1:])
    expect(page.locator("#reason")).to_have_text(str(itemsift.explain(odd_baskets, odd_names)))
    assert page.locator("img").count() == 0
