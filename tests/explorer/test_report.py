"""The saved report, in Chromium."""

import re
from datetime import date

import pytest
from playwright.sync_api import expect

import itemsift
from itemsift.miners.selfsufficient import content

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def retail(shared):
    file = shared / "data/wild/online_retail.csv.gz"
    return itemsift.mine(file, id="InvoiceNo", item="Description")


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
        "extra": lambda row: -row.leverage,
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
    assert page.inner_text("#no-rows") == "Nothing on this list holds “gin bread”."


def test_a_whole_name_finds_that_item_alone(report):
    pairs = [
        ("Sex=female", "tea"),
        ("Sex=male", "beer"),
        ("hamburger meat", "buns"),
        ("juice", "sour cream"),
        ("Ice Cream", "cones"),
        ("egg", "bacon"),
        ("egg cups", "salt, fine"),
    ]
    page = report(itemsift.mine([*pairs * 30, ["ham"]], adjust=False))
    for typed, wanted in {
        "male": [1],
        "ham": [],  # an item of the data, which is in no finding
        "hamb": [2],
        "ice cream": [4],
        "EGG": [5],
        "eg": [5, 6],
        "salt, fine": [6],
        "egg cups, salt, fine": [6],
        "ale": [],
    }.items():
        page.fill("#search", typed)
        assert set(map(frozenset, listed(page))) == {frozenset(pairs[n]) for n in wanted}, typed
        assert [tuple(texts(page, "#detail h2 .chip"))] == (listed(page)[:1] or [()])


def test_the_search_offers_names(report, found):
    page = report(found)
    page.fill("#search", "tonic, b")
    offered = ["baby wipes", "birthday cake", "bread", "buns", "burgers", "butter"]
    assert sorted(texts(page, ".offers li")) == offered
    page.fill("#search", "tonic, li")
    for key in "ArrowDown", "Enter":
        page.keyboard.press(key)
    assert page.input_value("#search") == "tonic, limes"
    page.fill("#search", "pa")
    page.click(".offers li:text-is('pasta')")
    assert listed(page) == [("parmesan", "pasta", "pesto")]
    expect(page.locator(".offers")).to_be_hidden()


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
    assert page.locator(".bars .doubtful").count() == 1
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
    page.keyboard.press("End")
    assert page.evaluate("document.activeElement.matches('.faded')")
    assert page.evaluate("getComputedStyle(document.activeElement).opacity") == "1"
    page.keyboard.press("Escape")
    assert len(listed(page)) == len(found) and page.locator(".faded").count() == 0
    page.keyboard.press("Escape")
    assert lit(page) == []


def test_names_stay_text_and_fit_a_phone(report, odd_names, odd_baskets):
    page = report(itemsift.mine(odd_baskets), PHONE)
    assert sorted(name for row in listed(page) for name in row) == sorted(odd_names)
    assert sorted(texts(page, ".node title")) == sorted(odd_names)
    for row, items in zip(page.locator("#list tbody tr").all(), listed(page), strict=True):
        row.click()
        assert texts(page, "#detail h2 .chip") == list(items)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.click("#lower")
    assert page.locator("img").count() == 0
    page.fill("#search", "creme brulee")
    assert len(listed(page)) == 1


CHOOSE_EACH_ITEM = """() => [...document.querySelectorAll(".node")].flatMap((node) => {
  node.scrollIntoView({ block: "center", inline: "center" });
  const place = () => JSON.stringify(node.ownerSVGElement.getBoundingClientRect());
  const before = place();
  node.dispatchEvent(new MouseEvent("click"));
  const first = document.querySelector("#chosen button");
  const { x, y, width, height } = first.getBoundingClientRect();
  const inSight = first.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  const counts = ["#chosen li", "tbody tr"].map((rows) => document.querySelectorAll(rows).length);
  return inSight && place() === before && counts[0] === counts[1] ? [] : [node.ariaLabel];
})"""


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_an_item_on_the_map_shows_its_findings_and_moves_nothing(report, retail, size):
    page = report(retail, size)
    assert page.locator(".node").count() > 50
    assert page.evaluate(CHOOSE_EACH_ITEM) == []


def test_ten_rows_of_long_names_fit_the_first_screen(report, retail):
    expect(report(retail).locator("tbody tr").nth(9)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("size", [DESKTOP | {"height": 400}, PHONE], ids=["desktop", "phone"])
def test_a_jump_starts_at_the_top_and_back_returns(report, found, size):
    page = report(found, size)
    page.click("#lists [value=rejected]")
    page.click("#list tbody tr:has-text('gin'):has-text('tonic')")
    page.evaluate("document.querySelector('#panel').scrollTop = 120")
    page.click("button:text('+ limes')")
    expect(page.locator("#detail h2")).to_have_text("gin limes tonic")
    assert page.evaluate("document.querySelector('#panel').scrollTop") == 0
    page.evaluate("history.back()")
    expect(page.locator("#detail h2")).to_have_text("gin tonic")
    assert listed(page) == found.rejected["items"]


BROKEN_NUMBERS = r"""() => {
  const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode, range = document.createRange();
    if (node.parentElement.closest("script, bdi, svg")) continue;
    for (const match of node.data.matchAll(/\d[\d,.]*(e-\d+)?/g)) {
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      const lines = [...range.getClientRects()].filter((box) => box.width).map((box) => box.top);
      if (new Set(lines).size > 1) broken.push(match[0]);
    }
  }
  return broken;
}"""


def test_a_phone_keeps_numbers_whole_and_can_restore_the_order(report, retail):
    page = report(retail, PHONE)
    page.click("th.lift button")
    assert listed(page) != retail["items"]
    page.click("th.rank button")
    assert listed(page) == retail["items"]
    for row in page.locator("tbody tr").all()[:12]:
        row.dispatch_event("click")
        assert page.evaluate(BROKEN_NUMBERS) == []
    assert report(retail.rules(), PHONE).evaluate(BROKEN_NUMBERS) == []


def test_says_openly_what_data_when_in_what_order_and_allowing_for_what(report, retail):
    page, today = report(retail), date.today()
    header = page.inner_text("header")  # closed folds are not in this
    assert "What goes together in online_retail.csv.gz" in header
    assert f"Made on {today.day} {today:%B %Y}" in header
    assert "Ordered by extra records" in header
    assert "Allowed for basket size and repeat customers (CustomerID)" in header
    assert not re.search("[`_=]|--|leverage", header.replace("online_retail", ""))


def test_a_reordered_result_does_not_claim_the_searchs_order(found):
    assert "Ordered by extra records" in found[::2].to_html()
    assert "Ordered by" not in found[::-1].to_html()


def test_a_share_says_which_records_it_counts(report, titanic):
    page = report(itemsift.mine(titanic))
    page.fill("#search", "Age=42 and over, Pclass=1")
    assert "Only the 714 records with a known Age" in page.inner_text("#detail")
    rules = [" ".join(text.split()) for text in texts(page, "#rules li")]
    assert rules[0].startswith("53% of records with Age=42 and over also have Pclass=1")
    assert rules[1].startswith("40% of records with Pclass=1 and a known Age also have")


def test_two_counts_by_chance_come_with_their_reason(report, shared):
    found = itemsift.mine(shared / "data/wild/adult.data.gz")
    row = next(row for row in found if row.count / row.lift > found.explain(row.items).expected + 9)
    page = report(found)
    page.fill("#search", ", ".join(row.items))
    page.locator("tbody tr").nth(listed(page).index(row.items)).click()
    panel = page.inner_text("#detail")
    assert f"Chance would give about {row.count / row.lift:,.0f}" in panel
    assert f"the one that expects most, {row.count / row.lift:,.0f}." in panel
    assert f"least sure, which expects {found.explain(row.items).expected:,.0f}." in panel


def test_without_the_filter_nothing_is_called_rejected(report, baskets):
    page = report(itemsift.mine(baskets, filter=False))
    page.click("#list tbody tr:has-text('gin'):has-text('tonic'):not(:has-text('limes'))")
    assert page.inner_text(".verdict") == "These go together, as part of a larger finding"
    assert "Not filtered" in page.inner_text("#facts")
    assert "reject" not in page.inner_text("body").lower()


def test_the_rejected_itemsets_are_headed_as_such(found):
    for text in repr(found.rejected), found.rejected._page(), found.rejected.to_json():
        assert "Rejected itemsets, which larger ones explain, among the top 100" in text
        assert "Self-sufficient" not in text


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
    for _ in range(3):
        page.press("#next", "Enter")
    expect(page.locator("#next")).to_be_focused()
    assert listed(page) == found["items"][200:250]
    page.click("#previous")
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


def test_findings_on_the_same_columns_fold_under_the_best(report, shared):
    found = itemsift.mine(shared / "data/wild/titanic.csv", k=30)
    page, best = report(found), found.folded()
    assert listed(page) == best["items"] and len(best) < len(found)
    page.locator(".fold").first.press("Enter")
    n_more = next(n for n in best["folded"] if n)
    assert page.locator("tr.follower").count() == n_more
    assert len(listed(page)) == len(best) + n_more
    page.locator(".fold").first.click()
    assert listed(page) == best["items"]
    page.click("th.lift button")
    assert sorted(listed(page)) == sorted(found["items"])


def test_shows_the_money_if_there_is_any(report, found):
    assert report(found).locator("th.extraRevenue").count() == 0
    lines = [{"order": i, "item": x, "paid": 2} for i in range(60) for x in ("ab", "c")[i % 2]]
    page = report(itemsift.mine(lines, id="order", item="item", value="paid", measure="value"))
    assert texts(page, "#list td.extraRevenue") == ["60"]
    assert "took 120, which is 60 more" in page.inner_text("#panel")
