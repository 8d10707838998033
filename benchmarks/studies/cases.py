"""Sections 8.2 and 8.3: a lottery, and the words of NIPS papers."""

import re

import numpy as np
from harness import SHARED, print_header, print_row
from scale import whole_nips

import itemsift

BALL_COLUMNS = [*(f"NUMBER DRAWN {place}" for place in range(1, 7)), "BONUS NUMBER"]
LOTTERY_METHODS = [  # with what the paper found in the Belgian draws
    ("Frequent, support 1%", 902, itemsift.frequent, {"min_support": 0.01}),
    ("Closed, support 1%", 902, itemsift.frequent, {"min_support": 0.01, "kind": "closed"}),
    (
        "Non-derivable, support 1%",
        902,
        itemsift.frequent,
        {"min_support": 0.01, "kind": "nonderivable"},
    ),
    ("Frequent, count 2", 33_382, itemsift.frequent, {"min_count": 2}),
    ("Closed, count 2", 29_828, itemsift.frequent, {"min_count": 2, "kind": "closed"}),
    ("Non-derivable, count 2", 33_338, itemsift.frequent, {"min_count": 2, "kind": "nonderivable"}),
    ("KRIMP, count 1", 232, itemsift.summarize, {"min_count": 1, "candidates": "all"}),
    ("MTV, count 1", 0, itemsift.summarize, {"min_count": 1, "method": "mtv"}),
    ("Self-sufficient", 0, itemsift.mine, {"k": None, "adjust": False}),
]
PUBLISHER = {"kaufmann", "morgan"}
RULE_PARTS = 6  # all the rules at once would take 10 GB


def lottery(_settings):
    """Lotteries (section 8.2)"""
    random = np.random.default_rng(0)
    simulated = itemsift.read([random.choice(42, 7, replace=False).tolist() for _ in range(2482)])
    canada = itemsift.read(SHARED / "data/wild/lotto649.csv", columns=BALL_COLUMNS)
    print_header("Itemsets found", "Paper: Belgium", "Simulated Belgium", "Canada")
    for name, published, method, options in LOTTERY_METHODS:
        print_row(name, published, *(len(method(data, **options)) for data in (simulated, canada)))


def nips(_settings):
    """Itemsets of NIPS words (Tables II, III and VII)"""
    data = whole_nips()
    every = itemsift.mine(data, k=None, adjust=False)
    print_header("All of NIPS", "Paper", "itemsift")
    print_row("Productive and non-redundant", 43_210, len(every) + len(every.rejected))
    print_row("Self-sufficient", 25_618, len(every))

    top = itemsift.mine(data, k=25, adjust=False)
    common = itemsift.frequent(data, min_support=0.8)
    commonest = sorted((row for row in common if len(row.items) > 1), key=lambda row: -row.count)
    table_2 = (SHARED / "expected/nips-table-2.txt").read_text("utf-8").splitlines()
    table_2 = [tuple(line.split()) for line in table_2]
    table_3 = published_table("III")

    print_header("Table", "Rows in the paper", "Of those, ours too", "Only ours")
    compare("II", table_2, every[:25])
    compare("III", word_lists(table_3), [*top, *top.rejected])
    compare(
        "III, rejected", word_lists(" ".join(re.findall("<i>(.*?)</i>", table_3))), top.rejected
    )
    compare("VII", word_lists(published_table("VII")), commonest[:25])
    print(f"\nTable II is in the paper's order: {every[:25]['items'] == table_2}")

    print_header("Rank", "Self-sufficient", "Leverage", "Most frequent", "Count")
    for rank, (found, frequent) in enumerate(zip(every[:25], commonest, strict=False), 1):
        print_row(
            rank, words(found.items), f"{found.leverage:.4f}", words(frequent.items), frequent.count
        )


def rules(_settings):
    """Rules between NIPS words (Table IV)"""
    ranked = sorted(strong_rules(whole_nips()), key=lambda rule: -rule.leverage)
    published = {
        (frozenset(left.split(", ")), right)
        for left, right in re.findall(r"(.+) \\rightarrow (\w+)", published_table("IV"))
    }
    print_header("Rank", "Rule", "Leverage", "In Table IV")
    for rank, rule in enumerate(ranked, 1):
        unrelated = PUBLISHER.isdisjoint(rule.antecedents + rule.consequents)
        if rank <= 25 or unrelated:
            listed = (frozenset(rule.antecedents), *rule.consequents) in published
            text = f"{words(rule.antecedents)} → {words(rule.consequents)}"
            print_row(rank, text, f"{rule.leverage:.4f}", "yes" if listed else "no")
        if unrelated:
            break


def strong_rules(data, least=0.178):
    """Every rule of up to five words, with one on the right, above a leverage of 0.1463.

    That leverage needs a support of `least`, and a consequent that as many records lack.
    """
    common = itemsift.frequent(data, min_support=least, max_size=5)
    singles = itemsift.frequent(data, min_support=least, max_support=1 - least, max_size=1)
    consequents = [row.items[0] for row in singles]
    for part in range(RULE_PARTS):
        some = common.rules(consequent=consequents[part::RULE_PARTS], max_consequent=1)
        yield from some[some["leverage"] > least * (1 - least)]


def published_table(number):
    """The body of one of the paper's tables."""
    paper = (SHARED / "papers/webb-vreeken-2014-opus-miner.txt").read_text("utf-8")
    return re.search(rf"^Table {number}\. .*?\n\n(.*?)\n\n", paper, re.MULTILINE | re.DOTALL)[1]


def word_lists(text):
    return [tuple(sorted(cell.split(","))) for cell in re.findall(r"\w+(?:,\w+)+", text)]


def compare(name, published, rows):
    ours = {row.items for row in rows}
    extra = "; ".join(map(words, sorted(ours.difference(published))))
    print_row(name, len(published), len(ours.intersection(published)), extra or "none")


def words(items):
    return ", ".join(items)
