from drivers.samples import health

import itemsift


def test_the_report_has_a_forest_plot_and_the_reasons(report):
    found = itemsift.drivers(health(0), target="diabetes=yes", layout="table")
    page = report(found)
    assert "diabetes=yes" in page.inner_text("#lede") and "optimistic" in page.inner_text("#facts")
    points = page.locator("#list .forest circle").all()
    places = [float(point.get_attribute("cx").rstrip("%")) for point in points]
    assert sorted(range(len(found)), key=places.__getitem__) == list(found["odds_ratio"].argsort())
    assert f"Odds ratio {found[0].odds_ratio:.3g}" in page.inner_text("#detail")
    page.click("#lists button[value=rejected]")
    page.click("#list tbody tr")
    assert found.rejected[0].explained_by[0] in page.inner_text("#reason")


def test_names_stay_text_and_an_interval_may_be_open(report, odd_baskets, odd_names):
    page = report(itemsift.drivers(odd_baskets, target=odd_names[0]))
    assert page.locator("#list .chip").all_text_contents() == [odd_names[1]]
    assert "∞" in page.inner_text("#list td.odds")
