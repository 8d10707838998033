import csv
import io
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.reading import baskets_in, covers_of, held_by

from itemsift import InputError, read
from itemsift.kernels.csr import CSR
from itemsift.reading import options
from itemsift.reading.kernels import tokens
from itemsift.reading.sources import basket_text, files, lists


def random_baskets(n, names, seed=0):
    rng = random.Random(seed)
    return [rng.choices(names, k=rng.randint(1, 9)) for _ in range(n)]


@given(st.text("ab1é ,,\n", max_size=300), st.sampled_from(" ,"), st.sampled_from([0, 1000]))
def test_any_text_is_cut_as_python_cuts_it(text, sep, n_copied):
    text = "x\n" + text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokens, "_SHORT", n_copied)
        data = read(io.StringIO(text), layout="baskets", sep=sep, header=False)
    baskets = baskets_in(text, sep)
    assert (data.n_records, held_by(data)) == (len(baskets), covers_of(baskets))


@given(
    st.lists(st.lists(st.text('ab,;" \n', min_size=1, max_size=12), min_size=1), max_size=8),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_quotes_comes_back(baskets, quoting):
    baskets = [[f"<{item}>" for item in basket] for basket in [["x"], *baskets]]
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows(baskets)
    text.seek(0)
    assert held_by(read(text, layout="baskets", sep=",", header=False)) == covers_of(baskets)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_items_in_many_pieces(saved, monkeypatch, threads):
    monkeypatch.setattr(files, "PIECE_BYTES", 700_001)
    monkeypatch.setattr(basket_text, "_LEAST_SHARE", 1000)
    monkeypatch.setattr(tokens, "_CACHED_SLOTS", 1 << 16)
    names = [f"{'long-name-' * (i % 3)}{i}" for i in range(90_000)]
    baskets = random_baskets(30_000, names)
    data = read(saved("\n".join(map(" ".join, baskets))), threads=threads)
    assert held_by(data) == covers_of(baskets)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pieces_end_outside_quotes_and_characters(saved, monkeypatch, encoding):
    monkeypatch.setattr(files, "PIECE_BYTES", 101)
    baskets = random_baskets(200, ["two\nlines", "crème, fraîche", "tea", "牛奶"])
    text = "\n".join(",".join(f'"{item}"' for item in basket) for basket in baskets)
    data = read(saved(text.encode(encoding)), layout="baskets", encoding=encoding)
    assert held_by(data) == covers_of(baskets)


@pytest.mark.parametrize("piece_bytes", range(20, 60, 3))
def test_a_stray_quote_does_not_hide_that_a_piece_ends_inside_quotes(monkeypatch, piece_bytes):
    monkeypatch.setattr(files, "PIECE_BYTES", piece_bytes)
    text = io.StringIO('12" pizza,tea\n' + 'tea,"two\n# lines"\n# note\n' * 9)
    data = read(text, layout="baskets", sep=",", header=False, comment="# ")
    assert held_by(data) == covers_of([['12" pizza', "tea"]] + [["tea", "two\n# lines"]] * 9)


def test_stray_quotes_are_text(saved):
    data = read(saved('12" pizza,tea\n"Best" tea, "a, b" ,tea\n'))
    assert data.items == ['"Best" tea', '12" pizza', "a, b", "tea"]


@pytest.mark.parametrize("text", ['a,"b\nc,d\n', 'a,"b\nc,"d e",f\n'])
def test_an_open_quote_is_refused(saved, text):
    with pytest.raises(InputError, match='never closed, in the line: a,"b'):
        read(saved(text))


def test_blank_lines_count_only_on_request(saved):
    path = saved("a b\n\n \nb\n")
    assert read(path).n_records == 2
    assert read(path, keep_empty=True).records(["b"]) == [0, 3]


@settings(max_examples=60)
@given(st.data())
@pytest.mark.parametrize(
    "items",
    [
        st.integers(0, 30),
        st.integers(-3, 30) | st.integers(),
        st.text("ab é", min_size=1, max_size=10),
        st.text("a\n\x1f\0", min_size=1, max_size=3),
        st.integers(0, 5) | st.sampled_from(["1", 1.5, (1, 2)]),
    ],
)
def test_python_objects_keep_their_type(items, data):
    baskets = data.draw(st.lists(st.lists(items) | st.sets(items), min_size=1, max_size=12))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lists, "_FEW", 0)
        assert held_by(read(baskets)) == covers_of(baskets)


def test_short_lists_are_baskets_whatever_they_look_like():
    assert read([[0, 1], [1, 0], [1, 1]] * 500).items == [0, 1]
    assert read([["id", "item"], [1, "a"], [1, "b"]]).n_items == 5


def test_blanks_in_lists_are_dropped_and_empty_lists_are_records():
    data = read([["a", None, float("nan"), ""], [], None, np.array([3])])
    assert (data.n_records, data.items, type(data.items[0])) == (4, [3, "a"], int)
    assert "3 blank items" in data.summary


def test_a_dict_keeps_its_keys_as_ids():
    assert read({"x": ["a"], "y": {"a": 2, "b": 0}, "z": ["b"]}).records(["a"]) == ["x", "y"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["milk", "bread"], "list of items.*'milk'"),
        ([["a"]] * 2000 + ["milk"], "number 2000"),
        ([[1]] * 2000 + [7], "number 2000"),
        ([[["a"]]], "name or a number"),
        ([[1]] * 2000 + [[["a"]]], "name or a number"),
        ("milk bread", "baskets go in a list"),
        ([], "no records"),
        (None, "Cannot read a NoneType"),
        (io.BytesIO(b" \n\n"), "is empty"),
        (io.BytesIO(bytes(range(256)) * 9), "binary"),
        (io.BytesIO(b"\x1f\x8b\x08\0cut"), "damaged"),
    ],
)
def test_bad_sources_get_a_message(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_limits(saved, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 100)
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 100)
    monkeypatch.setattr(options, "MAX_ITEMS", 3)
    monkeypatch.setattr(options, "MAX_RECORDS", 5)
    for text, cause in [("a " * 200, "line longer"), ("a b c d", "items"), ("a\n" * 6, "records")]:
        with pytest.raises(InputError, match=f"{cause}.*limit"):
            read(saved(text))


def test_baskets_need_no_frame_library(saved):
    path = saved("a,b\nb\n")
    code = f"import itemsift, sys; itemsift.read({str(path)!r}); itemsift.read([[1]]); "
    code += "assert not {'polars', 'pandas', 'chardet'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@given(st.lists(st.lists(st.integers(0, 6)), min_size=1), st.data())
def test_transposing_chosen_rows(rows, data):
    chosen = data.draw(st.lists(st.integers(0, len(rows) - 1)))
    covers = covers_of([rows[row] for row in chosen])
    result = CSR.from_lists(rows).transposed(7, np.array(chosen, np.int64))
    assert result.to_lists() == [covers.get(value, []) for value in range(7)]
