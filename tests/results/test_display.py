import io
import math

import pytest

from itemsift.miners.itemsets import Itemsets
from itemsift.results.cells import p_text
from itemsift.results.display import write_table
from itemsift.text import width


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def test_prints_how_it_was_made_and_its_notes(itemsets):
    found = itemsets([["b", "a"]], notes=("No more.",), p_value=[0.0], log10_p=[-2000.3])
    assert str(found).splitlines() == [
        "1 itemset from 1 record and 3 items.",
        "Made for a test.",
        "",
        "items   count    p_value",
        "{a, b}      1  5.0e-2001",
        "",
        "No more.",
    ]


def test_an_empty_result_gives_its_reason(itemsets):
    found = itemsets([], notes=("Nothing is significant.",))
    assert "Nothing is significant." in str(found)
    assert "Nothing is significant." in found._repr_html_()


@pytest.mark.parametrize(
    ("log10_p", "text"),
    [(0, "1"), (math.log10(0.05), "0.05"), (-5, "1.0e-05"), (-400.0001, "1.0e-400")],
)
def test_p_values(log10_p, text):
    assert p_text(log10_p) == text


def test_wide_and_combining_characters_line_up(itemsets):
    lines = str(itemsets([["牛乳"], ["cafe\u0301"], ["milk"]])).splitlines()
    assert lines[-3:] == ["{牛乳}      1", "{cafe\u0301}      2", "{milk}      3"]


def test_names_stay_text(itemsets):
    found = itemsets([["\x1b[2J", "a\nb", "<script>", "$1 or $2"]])
    assert r"{\x1b[2J, $1 or $2, <script>, a\nb}" in str(found)
    assert "<script>" not in found._repr_html_()
    assert "&lt;script&gt;" in found._repr_html_()


def test_long_names_wrap_in_a_terminal_and_nowhere_else(itemsets, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    items = ["a long name " * 6 + "end", "x" * 120, "乳" * 40]
    found, terminal = itemsets([items]), Terminal()
    write_table(found, terminal)
    text = terminal.getvalue().decode()
    assert max(map(width, text.splitlines())) <= 50
    assert (text.count("x"), text.count("乳"), text.count("long")) == (120, 40, 6)
    assert ", ".join(items) in found.to_text()


def test_a_long_result_is_previewed_but_written_in_full(itemsets):
    found = itemsets([[number] for number in range(1000)])
    assert "975 more" in repr(found)
    assert "{999}" not in repr(found)
    assert "{999}" in found.to_text()


def test_an_appendix_is_summarised(itemsets):
    class WithRejected(Itemsets):
        def appendices(self):
            return {"rejected": itemsets([["a", "b"], ["c"], ["d"], ["e"]])}

    assert "4 rejected: {a, b}, {c}, {d} and more." in str(itemsets([["x"]], kind=WithRejected))
