"""Drivers, substitutes and comparisons: asked in the explorer, and read in their reports."""

import io
from functools import cache

import numpy as np
import pytest
from explorer.test_live import add, rows, search_again
from playwright.sync_api import expect

import itemsift
from itemsift.cli.demo_data import demo_files


@pytest.fixture(scope="session")
def demo():
    files = demo_files()
    return cache(lambda name: itemsift.read(io.StringIO(files[name])))


def test_drivers_are_asked_for_and_any_rule_is_explained(visit, serve, demo):
    data = demo("survey.csv")
    page = visit(serve(data, given="sex", max_size=2).url)
    page.click("#tabs a:has-text('What drives')")
    search_again(page)
    expect(page.locator("#settings > .problem")).to_have_text("First fill in “Outcome”.")
    add(page, "target", "diabetes=yes")
    search_again(page)
    found = itemsift.drivers(data, target="diabetes=yes", given="sex")
    expect(rows(page)).to_have_count(len(found))
    expect(rows(page).first).to_contain_text(f"{found[0].odds_ratio:.3g} (")
    expect(page.locator("#facts")).to_contain_text("Allowed for sex")
    places = [dot.bounding_box()["x"] for dot in page.locator(".forest circle").all()]
    assert list(np.argsort(places)) == list(np.argsort(found["odds_ratio"]))
    add(page, "pick", "age >= 71")
    rule = found.explain([*found[0].conditions, "age>=71"])
    expect(page.locator("#reason")).to_have_text(rule.reason)
    expect(page.locator(".headline")).to_contain_text(f"{rule.count} of its {rule.coverage} ")


def test_substitutes_and_differences_are_asked_for(visit, serve, demo):
    data = demo("orders.csv")
    page = visit(serve(data, max_size=2).url)
    page.click("#tabs a:has-text('seldom')")
    add(page, "within", "category")
    search_again(page)
    (pair,) = itemsift.substitutes(data, within="category")
    assert pair.items == ("milk", "oat milk")
    expect(page.locator(".bars b")).to_have_text([f"{pair.expected:.0f}", str(pair.count)])
    page.click("#records summary")
    expect(page.locator("#records")).to_contain_text(f"{pair.count} records")

    page.click("#tabs a:has-text('differs')")
    add(page, "by", "store")
    search_again(page)
    (change,) = itemsift.compare(data, by="store")
    assert change.items == ("beer", "crisps")
    expect(page.locator(".verdict")).to_have_text("The link is stronger in station")
    expect(page.locator(".bars li")).to_contain_text(
        [f"{name}: {group.count} of" for name, group in change.groups.items()]
    )
    with page.expect_download() as download:
        page.click("#downloads a:text-is('CSV')")
    assert download.value.suggested_filename == "comparison.csv"


def test_each_report_fits_a_phone(report, demo):
    orders = demo("orders.csv")
    for result in (
        itemsift.drivers(demo("survey.csv"), target="diabetes=yes"),
        itemsift.substitutes(orders),
        itemsift.compare(orders, by="store"),
    ):
        page = report(result, {"width": 360, "height": 700})
        expect(rows(page)).to_have_count(len(result))
        for element in "html", "#list .scroller":
            assert page.locator(element).evaluate("e => e.scrollWidth <= e.clientWidth")


def test_money_has_a_column_and_a_sentence(report):
    orders = io.StringIO(demo_files()["orders.csv"])
    found = itemsift.mine(orders, value=["quantity", "price"], measure="value", max_size=2)
    page, best = report(found), found[0]
    expect(page.locator("td.extraRevenue").first).to_have_text(f"{best.excess_revenue:,.0f}")
    expect(page.locator("#detail")).to_contain_text(f"took {best.revenue:,.0f}")
