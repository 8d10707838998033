"""The served page, in Chromium."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

import itemsift
from itemsift.explorer import findings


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


def retype(box, text):
    """By keys, as Firefox's `fill` neither clears a number nor counts as a change."""
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)


def pick(page, *names):
    while page.locator("#pick .removable").count():
        page.click("#pick .removable")
    add(page, "pick", *names)


def search_again(page):
    page.click("#mine")
    expect(page.locator("#mine")).to_be_enabled()


def start_endless_search(page):
    page.select_option("[name=max_size]", "any")
    page.press("#mine", "Enter")
    page.keyboard.press("Enter")
    expect_search(page)


def expect_search(page):
    expect(page.locator("#progress span")).to_contain_text(re.compile("sets of [3-9] items"))


def rows(page):
    return page.locator("#list tbody tr")


def download(page, name):
    with page.expect_download() as started:
        page.click(f"a:text-is('{name}')")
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


def test_a_picker_takes_only_a_whole_name_or_a_choice(page):
    pick(page, "PARMESAN ")
    chosen, problem = page.locator("#pick .removable"), page.locator("#pick .problem")
    for typed, message in ("bannanas", "Did you mean 'bananas'?"), ("past", "not a whole name"):
        page.fill("#pick input", typed)
        page.keyboard.press("Enter")
        expect(problem).to_contain_text(message)
        expect(page.locator("#pick input")).to_have_value(typed)
        expect(chosen).to_have_text(["parmesan"])
    expect(page.locator("#pick .offers li").first).to_have_text("pasta")
    for key in "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(chosen).to_have_text(["parmesan", "pasta"])


def test_text_left_in_a_setting_is_never_guessed_at(page, found):
    page.fill("#excluding input", "bre")
    search_again(page)
    expect(page.locator("#settings > .problem")).to_contain_text("correct or clear “Leave out”")
    page.fill("#excluding input", " ")
    search_again(page)
    assert json.loads(download(page, "JSON"))["options"]["excluding"] is None
    expect(rows(page)).to_have_count(len(found))


def test_shows_the_matching_records(page, baskets):
    numbers = [row for row, basket in enumerate(baskets) if {"bread", "butter"} <= set(basket)]
    page.click("#records summary")
    page.click("#records button")
    expect(page.locator("#records li b")).to_have_text([f"Record {n + 1}" for n in numbers[:200]])
    others = [" · ".join(sorted(set(baskets[n]) - {"bread", "butter"})) for n in numbers[:200]]
    expect(page.locator("#records li p")).to_have_text(others)
    expect(page.locator("#records")).to_contain_text(f"{len(numbers)} records")
    assert len(download(page, "Download all").splitlines()) == 1 + len(numbers)


def test_recommends_for_a_basket(page):
    pick(page, "gin", "tonic")
    page.click("#recommend summary")
    expect(page.locator("#recommend .lines > li > b")).to_have_text(["limes"])


def test_a_basket_too_long_to_explain_gets_recommendations(page, found):
    basket = [item for item in found.data.items if item not in ("butter", "limes")]
    pick(page)
    for item in basket:  # as fast as can be, without waiting for any answer
        page.keyboard.insert_text(item)
        page.keyboard.press("Enter")
    page.click("#recommend summary")
    expect(page.locator("#recommend .lines > li > b")).to_have_text(["limes", "butter"])
    expect(page.locator("#detail .caution")).to_contain_text(f"not {len(basket)}")


def test_a_recommendation_quotes_the_items_own_share(visit, serve, titanic):
    page = visit(serve(titanic).url)
    pick(page, "Sex=male", "Survived=1")
    page.click("#recommend summary")
    expect(page.locator("#recommend .lines")).to_contain_text("also have")
    assert "Survived=0" not in page.inner_text("#recommend")
    pick(page, "Sex=male")
    expect(page.locator("#recommend")).to_contain_text(
        "84% of records with Sex=male also have Parch=0"
    )


def test_an_item_of_a_column_that_is_allowed_for_says_so(visit, serve, titanic):
    page = visit(serve(titanic, given="Sex").url)
    expect(page.locator("#facts")).to_contain_text("Allowed for Sex.")
    page.fill("#pick input", "Sex=female")
    page.keyboard.press("Enter")
    expect(page.locator("#pick .problem")).to_contain_text("because the tests allow for Sex")
    add(page, "including", "Sex=female")
    search_again(page)
    expect(page.locator("#settings > .problem")).to_contain_text("because the tests allow for Sex")


def test_an_item_with_its_own_category_is_no_finding(visit, serve, baskets):
    page = visit(serve(baskets, hierarchy={"gin": "drinks", "coffee": "drinks"}).url)
    pick(page, "gin", "drinks")
    expect(page.locator(".verdict")).to_have_text("One of these implies another by definition")


def test_gives_the_range_models_bounds(page, baskets):
    pick(page, "bananas", "milk")
    page.click("#bounds summary")
    data = itemsift.read(baskets)
    count = data.count(["bananas", "milk"])
    expect(page.locator("#bounds li b")).to_have_text(
        [f"Records: {count:,}", f"Confidence: {count / data.count(['bananas']):.1%}"]
    )
    edges = page.get_by_label("Edges of the bands")
    for typed in [0.1, 0.5], [0.1]:
        model = itemsift.ranges(baskets, edges=typed)
        retype(edges, ", ".join(map(str, typed)))
        edges.press("Enter")
        counts = dict.fromkeys(f"{n:,}" for n in model.bounds(["bananas", "milk"]))
        shares = dict.fromkeys(f"{s:.1%}" for s in model.confidence(["bananas"], ["milk"]))
        expect(page.locator("#bounds li b")).to_have_text(
            [f"Records: {' to '.join(counts)}", f"Confidence: {' to '.join(shares)}"]
        )
    retype(edges, "low")
    edges.press("Enter")
    expect(page.locator("#bounds .caution")).to_contain_text("must be numbers")


def test_a_slow_answer_shows_work_and_never_replaces_a_newer_one(page, monkeypatch):
    def slow(data, *, edges, **options):
        if edges == (0.3,):
            released.wait(60)
        return itemsift.ranges(data, edges=edges, **options)

    released = threading.Event()
    monkeypatch.setattr(findings, "ranges", slow)
    page.click("#bounds summary")
    edges = page.get_by_label("Edges of the bands")
    for typed, shown in ("0.3", "Counting within the bands"), ("0.2", "Edges used: 0.2."):
        retype(edges, typed)
        edges.press("Enter")
        expect(page.locator("#bounds")).to_contain_text(shown)
    with page.expect_event("requestfinished"):
        released.set()
    page.click("#records summary")  # a round trip, by which the late answer has been handled
    expect(page.locator("#records li").first).to_be_visible()
    assert "Edges used: 0.2." in page.inner_text("#bounds")


def test_each_tab_answers_from_the_result_that_it_shows(visit, serve, baskets, found):
    url = serve(baskets).url
    first, second = visit(url), visit(url)
    retype(second.locator("[name=k]"), "1")
    search_again(second)
    expect(rows(second)).to_have_count(1)
    assert download(second, "CSV") == itemsift.mine(baskets, k=1).to_csv()
    first.bring_to_front()
    assert download(first, "CSV") == found.to_csv()
    pick(first, "coffee", "filters")
    expect(first.locator(".verdict")).to_have_text("These really go together")
    first.click("#recommend summary")
    pick(first, "coffee")
    expect(first.locator("#recommend .lines > li > b")).to_have_text(["filters"])
    first.click("#newer button")
    expect(rows(first)).to_have_count(1)
    expect(first.locator("[name=k]")).to_have_value("1")
    expect(first.locator("#newer")).to_be_hidden()


def test_the_allowance_is_shown_and_can_be_changed(visit, serve, shared):
    page = visit(serve(shared / "data/wild/groceries.csv").url)
    expect(page.locator("#facts")).to_contain_text("Allowed for basket size.")
    page.uncheck("[name=adjust]")
    search_again(page)
    expect(page.locator("#facts")).to_contain_text("Allowed for chance alone")
    expect(rows(page)).to_have_count(97)


def test_mines_again_and_downloads_that_result(page, baskets):
    retype(page.locator("[name=k]"), "4")
    page.select_option("[name=measure]", "lift")
    page.select_option("[name=max_size]", "2")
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
    retype(page.locator("[name=k]"), "0")
    search_again(page)
    expect(page.locator("#settings > .problem")).to_contain_text(
        "“How many” must be a whole number"
    )
    expect(page.locator("#list tbody tr")).to_have_count(len(found))


@pytest.mark.filterwarnings("ignore::itemsift.PartialResultWarning")
def test_a_search_outlives_a_reload_and_other_requests_until_it_is_cancelled(visit, serve, endless):
    url = serve(endless, max_size=2, threads=1).url
    page, other = visit(url), visit(url)
    page.bring_to_front()
    start_endless_search(page)
    page.reload()
    expect_search(page)
    expect(page.locator("[name=max_size]")).to_have_value("")
    other.bring_to_front()
    retype(other.locator("[name=k]"), "0")
    other.click("#mine")
    expect(other.locator("#settings > .problem")).to_contain_text("Another search is under way")
    page.bring_to_front()
    expect_search(page)
    assert json.loads(download(page, "JSON"))["complete"] is True
    page.press("#cancel", "Enter")
    expect(page.locator("#cautions")).to_contain_text("the Cancel button stopped the search")
    expect(page.locator("#list .chip")).to_have_text(["0", "1"])
    expect(page.locator("#mine")).to_be_focused()
    assert json.loads(download(page, "JSON"))["complete"] is False


def test_odd_names_make_the_round_trip(visit, serve, odd_names, odd_baskets):
    page = visit(serve(odd_baskets).url)
    page.click("#records summary")
    pick(page, *odd_names[:1])
    expect(page.locator("#records li p").first).to_have_text(odd_names[1])
    add(page, "pick", *odd_names[1:])
    expect(page.locator("#reason")).to_have_text(str(itemsift.explain(odd_baskets, odd_names)))
    assert page.locator("img").count() == 0
