"""How fast a large report is written and opened, and how fast the explorer answers."""

import json
import random
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import SHARED, best_time, print_header, print_row

import itemsift

sys.path.append(str(Path(__file__).parents[1] / "tests/explorer"))
from browsing import launched

N_ITEMSETS = 10_000
N_QUESTIONS = 50

# Each script runs in the page, and gives the seconds until its effect has been drawn.
TIMED = """async () => {{
  const $ = (selector) => document.querySelector(selector);
  const started = {started};
  {action};
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return (performance.now() - started) / 1000;
}}"""
ACTIONS = [
    "$('th.items button').click()",
    "$('th.lift button').click()",
    "$('#search').value = 'e'; $('#search').dispatchEvent(new Event('input'))",
    "$('#list tbody').lastChild.click()",
    "$('.node').dispatchEvent(new Event('click'))",
    "$('#search').value = 'nothing'; $('#search').dispatchEvent(new Event('input'))",
]


def seconds_in(page, action, started="performance.now()"):
    return page.evaluate(TIMED.format(started=started, action=action))


def reports(browser, sets, path):
    print_header(
        *("Report", "Itemsets", "MB", "Write, s", "Times one `explain` each"),
        *("Open, s (target 2)", "Slowest sort, search or selection, ms"),
    )
    for name, data in sets.items():
        found = itemsift.mine(data, k=N_ITEMSETS, adjust=False)
        itemsets = found["items"] + found.rejected["items"]
        writing = best_time(partial(found.to_html, path), runs=2)
        one_by_one = 20 * best_time(partial(explain_each, found, itemsets[::20]), runs=1)
        page = browser.new_page()
        page.goto(path.as_uri())
        opening = seconds_in(page, "$('#list tbody tr').id", started=0)
        slowest = max(seconds_in(page, action) for action in ACTIONS)
        size = path.stat().st_size / 1e6
        print_row(name, len(itemsets), size, writing, writing / one_by_one, opening, 1000 * slowest)
        page.close()


def explain_each(found, itemsets):
    return list(map(found.explain, itemsets))


def explanations(browser, data):
    print_header("Explanation on Online Retail", "Median, ms", "Slowest, ms (target 100)")
    common = sorted(data.items, key=lambda item: -data.count([item]))[:300]
    choose = random.Random(0).sample
    for given in None, "size":
        with itemsift.explore(data, browser=False, given=given) as explorer:
            page = browser.new_page()
            page.goto(explorer.url)
            times = []
            for number in range(N_QUESTIONS):
                items = json.dumps(choose(common, 2 + number % 4))
                question = f"""const {{ ask }} = await import('live/server.js');
                    const selected = await ask('explain', {{ items: {items} }});
                    (await import('state.js')).update({{ selected }})"""
                times.append(1000 * seconds_in(page, question))
            print_row(f"2 to 5 items, given={given}", statistics.median(times), max(times))
            page.close()


if __name__ == "__main__":
    wild = SHARED / "data/wild"
    retail = itemsift.read(wild / "online_retail.csv.gz", id="InvoiceNo", item="Description")
    with launched() as browser, tempfile.TemporaryDirectory() as folder:
        sets = {"Online Retail": retail, "mushrooms": itemsift.read(wild / "mushrooms.csv")}
        reports(browser, sets, Path(folder, "report.html"))
        explanations(browser, retail)
