"""A row is dropped only if it cannot be data, and then the user is told."""

import io
import json
import random

import numpy as np
import pandas as pd
import pytest
from oracles.reading import held_by

from itemsift import InputError, mine, read, sniff
from itemsift.cli import main
from itemsift.reading.sources import files

TICKS = "Tea,Coffee\n" + "Tea,\n,\nTea,Coffee\n,Coffee\n,\n" * 8
ROWS = "north,own\nsouth,rent\nnorth,rent\n" * 20
TABLE = "region,tenure\n" + ROWS
LINES = "order,item\n" + "".join(f"{i // 2},{'abc'[i % 3]}\n" for i in range(40))
BASKETS = "tea,jam\njam\nrye,tea,jam\n" * 9


def text(content, **options):
    data = read(io.StringIO(content), **options)
    again = read(io.StringIO(content), **sniff(io.StringIO(content), **options).options)
    assert (again.n_records, held_by(again)) == (data.n_records, held_by(data))
    return data


@pytest.mark.parametrize("options", [{}, {"layout": "table", "header": True}])
def test_rows_with_every_tick_or_none_are_records(options):
    data = text(TICKS, **options)
    assert (data.n_records, data.count(["Tea=Tea", "Coffee=Coffee"])) == (40, 8)
    assert [warning[:18] for warning in data.warnings] == ["Kept 16 empty rows"]
    assert not text(TICKS, **options, keep_empty=True).warnings
    assert text(TICKS, **options, keep_empty=False).n_records == 24


def test_ticks_beside_other_columns_and_odd_answers():
    rows = [f"{row},{f'note {i}' * (i % 7 == 0)}" for i, row in enumerate(TICKS.split()[1:])]
    data = text("\n".join(["Tea,Coffee,Other", *rows, "Green tea,,"]), missing="absent")
    assert (data.n_records, data.count(["Tea=Tea"])) == (41, 16)


def test_a_ruled_row_is_data_where_dashes_are_a_value():
    assert text("a,b\n" + "x,---\n---,y\nx,y\n" * 9 + "---,---\n").n_records == 28


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (TABLE.replace("own\n", "own\n,\n", 2), "Dropped 2 empty rows"),
        (TABLE + "\n\n", "Dropped 2 blank lines"),
        (TABLE.replace("own\n", "own\nregion, tenure\n", 1), "1 repeated header row"),
        ("May sales\n" + TABLE.replace("own\n", "own\nMay sales\n", 1), "1 repeated header row"),
        (TABLE.replace("\n", "\n------,------\n", 1), "1 ruled line"),
        (TABLE + "Total,60\n\nPrinted on Monday\n", "2 rows of totals or notes at the end: Total"),
        (
            TABLE.replace("own\n", "own\nnorth Total,1\nSubtotal,\n", 1) + "Grand Total,\n",
            "2 subtotals",
        ),
        ("Homes in May\n" + TABLE, "title above the data: Homes in May"),
        ("# by us\n" + TABLE.replace("own\n", "own\n# checked\n", 1), "1 comment line."),
        (TABLE.replace("\n", "\nWhere?,Own or rent?\n", 1), "units or labels"),
        (
            TABLE.replace("\n", '\nA,B\n"{""ImportId"":1}","{""ImportId"":2}"\n', 1),
            "2 rows of units",
        ),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
@pytest.mark.parametrize("options", [{}, {"layout": "table"}])
def test_what_cannot_be_data_is_dropped_aloud(capsys, content, warning, options):
    data = text(content, **options)
    assert (data.n_records, held_by(data)) == (60, held_by(text(TABLE)))
    assert warning in " ".join(data.warnings) and warning in capsys.readouterr().err


@pytest.mark.parametrize(
    "content",
    [
        BASKETS + "Total,27\n\nSource: the till\n",
        "Sales in May\nitems\n" + BASKETS,
        "items\n" + BASKETS.replace("jam\n", "jam\nitems\n", 1),
    ],
    ids=["footer", "title", "header"],
)
def test_what_is_no_basket_is_dropped_aloud(content):
    data = text(content, layout="baskets")
    assert data.warnings and held_by(data) == held_by(text(BASKETS))


@pytest.mark.parametrize("piece_bytes", [150, 333, 1000, 1 << 20])
@pytest.mark.parametrize("footer", ["Total,27\n", "Total,27\n,,\n\nSource: the till\n,,\n"])
def test_a_footer_below_baskets_is_found_at_any_size(monkeypatch, piece_bytes, footer):
    monkeypatch.setattr(files, "PIECE_BYTES", piece_bytes)
    data = text(BASKETS * 9 + footer)
    assert (data.n_records, data.n_items) == (243, 3) and "totals" in " ".join(data.warnings)


def test_short_files_that_were_joined():
    assert text("order,item\n1,a\n1,b\n2,a\n" * 5).items == ["a", "b"]


def test_a_header_of_order_lines_that_could_be_a_line_is_pointed_out():
    rows = "".join(f"{'o' * (1 + i // 2)},{'abc'[i % 3]}\n" for i in range(90))
    assert "header=False keeps it" in text("ann,caviar\n" + rows, layout="long").warnings[0]


def test_results_carry_the_report():
    found = mine(io.StringIO(TABLE + "\n"), layout="table")
    assert json.loads(found.to_json())["reading"] == ["Dropped 1 blank line."]


@pytest.mark.parametrize(
    ("content", "n_records"),
    [
        ("brand,fuel\n" + "Esso,diesel\nBP,petrol\n" * 9 + "Total,diesel\n", 19),
        ("who,n\n" + "men,3\nTotal,5\n" * 9, 18),
        ("brand,n\n" + "Esso,3\nBP,5\n" * 9 + "Total,4\n", 19),
        ("brand,n\n" + "Esso,3\nBP,5\n" * 9 + "All,72\n", 18),
        ("city,n\n" + "Leeds,3\nYork,\n" * 9 + "Newcastle upon the Tyne,\n", 19),
    ],
)
def test_a_last_row_that_may_be_data_is_kept(content, n_records):
    assert text(content, layout="table").n_records == n_records


def test_a_first_record_of_new_words_is_asked_about_or_pointed_out():
    content = "region,tenure\nEverywhere,Whichever\n"
    assert "as a record; header_rows=2" in text(content + ROWS).warnings[0]
    with pytest.raises(InputError, match="header_rows=1 if it is a record"):
        text(content + ROWS * 3)
    assert [text(content + ROWS * 3, header_rows=n).n_records for n in (1, 2)] == [181, 180]


def test_options_are_obeyed_and_end_the_guess():
    assert text(TABLE + "Total,60\n", skip_footer=0).n_records == 61
    assert text(TABLE + "\n", skip_footer=2).n_records == 58
    assert text(BASKETS + "\n", skip_footer=2).n_records == 25
    assert text("a,b\nc,d\n" + TABLE, skip_rows=2).n_items == 4
    assert text("Sales in May\n\n" + BASKETS, skip_rows=0).n_records == 28
    assert text("# a b\n" + BASKETS, skip_rows=0, sep=",").n_records == 28
    assert text("{a,b}\n{b}\n", notation="plain").items == ["b}", "{a", "{b}"]
    assert text('!x\na,"b\n!c"\n! "\na\n', comment="!").items == ["a", "b\n!c"]
    with pytest.raises(InputError, match="for delimited text"):
        read(pd.DataFrame({"a": [1]}), skip_rows=1)


def test_rows_are_settled_across_pieces(monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 150)
    content = "May sales\n" + TABLE + "region,tenure\n" + ROWS + ",\nTotal,120\n"
    assert text(content).n_records == 120
    assert text(BASKETS * 3, skip_rows=30, skip_footer=30).n_records == 21


@pytest.mark.parametrize("options", [{}, {"header": True}])
def test_a_header_that_starts_like_a_comment(options):
    rows = "".join(f"{i % 3},{'ns'[i % 2]}\n" for i in range(30))
    assert "# of kids=2" in text('# of kids,"region, UK"\n' + rows, **options).items
    assert "kids=2" in text("# made in May, 2024\nkids,region\n" + rows, **options).items


def test_a_header_of_any_length():
    names = [f"product {i} with a long description of it" for i in range(2000)]
    frame = pd.DataFrame(np.arange(2000) % 40 == np.arange(40)[:, None], columns=names).astype(int)
    data = read(io.StringIO(frame.to_csv(index=False)))
    assert (data.n_records, data.n_items) == (40, 2000)


def test_order_lines_with_no_header_keep_their_first():
    rows = "visit_99;doc_77\n" + "".join(f"visit_{i // 3};doc_{i % 7}\n" for i in range(30))
    assert text(rows, layout="long").n_records == 11


@pytest.mark.parametrize(("odd", "n_items"), [("", 4), ("maybe", 5), ("no", 2)])
def test_the_items_do_not_depend_on_the_order_of_rows(odd, n_items):
    rows = ["yes,no\n", "no,yes\n", "no,no\n", "yes,yes\n"] * 400
    for place in 5, 1400:
        assert (
            text("".join(["a,b\n", *rows[:place], f"yes,{odd}\n", *rows[place:]])).n_items
            == n_items
        )


def test_rows_sorted_by_length():
    rng = random.Random(0)
    baskets = sorted(
        (rng.sample("abcdefghij", rng.choice([1, 1, 2, 3])) for _ in range(2500)), key=len
    )
    lists = "tid,what\n" + "".join(f"{i},{'|'.join(b)}\n" for i, b in enumerate(baskets))
    padded = "p1,p2,p3\n" + "".join(",".join([*b, "", ""][:3]) + "\n" for b in baskets)
    for content in lists, padded, "".join(",".join(b) + "\n" for b in baskets):
        assert held_by(text(content)) == held_by(read(baskets))


def test_an_unnamed_column_that_starts_blank_is_kept():
    assert "=late" in text("a,b,\n" + "x,u,\ny,v,\n" * 600 + "x,v,late\n").items


def test_cells_past_the_header_are_never_lost():
    assert text(LINES + "20,a,,,\n").n_records == 21
    with pytest.raises(InputError, match=r"more cells.*20,a,,,b"):
        text(LINES + "20,a,,,b\n")


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("# note\n" + 'a,"b\nc"\n\n# more\nc\na\n', [2, 6, 7]),
        ("May sales\n" + LINES.replace("\n1,c", "\n\n1,c"), [3, 6, 8]),
    ],
)
def test_records_know_their_lines(saved, content, lines):
    data = read(saved(content))
    assert (data.name, data.lines(np.arange(3)).tolist()) == ("data.csv", lines)


def test_the_command_prints_flags_that_repeat_the_plan(saved, capsys):
    path = str(saved("May sales\n" + LINES.replace(",", "\t") + "Total\t\n"))
    assert main(["sniff", path, "--na-values", "item=c"]) == 0
    flags = capsys.readouterr().out.split()
    assert {"--sep=tab", "--skip-rows=1", "--skip-footer=1", "--na-values=item=c"} < {*flags}
    assert main(["frequent", path, *flags, "--min-count", "1", "--format", "json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["n_records"], result["n_items"]) == (20, 2)
