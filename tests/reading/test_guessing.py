import random

import pandas as pd
import pytest

from itemsift import InputError, read

WORDS = ["tea", "jam", "rye", "oil", "egg", "ham", "cod", "fig", "nut", "pea", "soy", "yam"]


def lines(make, n=120, head=""):
    rng = random.Random(2)
    return head + "".join(f"{make(rng, i)}\n" for i in range(n))


def some(rng, k=None, sep=","):
    return sep.join(rng.sample(WORDS, k or rng.randint(1, 5)))


def answers(rng, k, choices):
    return ",".join(rng.choices(choices, k=k))


BASKETS = {
    "tiny": ("bread,milk\nbread,butter\n", 2, 3),
    "tiny, nothing repeats": ("a,b\nc,d\n", 2, 4),
    "one line": ("a b c", 1, 3),
    "one item a line": ("a\nb\na\n", 3, 2),
    "blocks": ("a,b\n" * 50 + "c,d\n" * 50, 100, 4),
    "a rare first line": ("x y\n" + "a b\n" * 50 + "c d\n" * 50, 101, 6),
    "pairs": (lines(lambda r, i: some(r, 2)), 120, 12),
    "triples": (lines(lambda r, i: some(r, 3, " ")), 120, 12),
    "numbers": (lines(lambda r, i: ",".join(map(str, r.sample(range(20), 4)))), 120, 20),
    "codes": ("85123A,22423\n" + "22423,21212,20725\n21212\n" * 9, 19, 4),
    "semicolons": ("1,5 l milk;bread\nbread;tea;jam\ntea;jam\n", 3, 4),
    "numbered items": ("item1,item2,item3\nitem4,item5\nitem5\n", 3, 5),
    "comments": ("# made today\n# by us\na b\nb\n", 2, 2),
    "declared separator": ("sep=;\na,b;c\nc\n", 2, 2),
    "a title": (lines(lambda r, i: some(r), head="Sales in May\n\n"), 120, 12),
    "a title of two lines": (
        lines(lambda r, i: some(r), head="Sales in May,2024\nLeeds\n\n"),
        120,
        12,
    ),
    "a title and spaces": (lines(lambda r, i: some(r, sep=" "), head="Sales in May\n\n"), 120, 12),
    "a title above numbers": ("Sales 2024\n" + "1 2 3\n2 4\n" * 9, 18, 4),
    "a code above numbers": ("POST 2\n" + "1 2 3\n2 4\n" * 9, 19, 5),
    "braces": (lines(lambda r, i: f"{{{some(r)}}}"), 120, 12),
    "braces and a header": (lines(lambda r, i: f'"{{{some(r)}}}"', head="items\n"), 120, 12),
    "one quoted column": ('"tea,oat milk"\n"jam,tea"\noat milk\n' * 9, 27, 3),
    "labelled lines": (lines(lambda r, i: f"T{i}: {some(r, sep=', ')}"), 120, 12),
    "dates": (lines(lambda r, i: f"2024-05-{i // 9 + 10},{some(r)}"), 120, 12),
    "names that look the same": ("café noir,a\ncafe\u0301\xa0noir\n", 2, 2),
    "a header": (lines(lambda r, i: some(r), head="items\n"), 120, 12),
    "ids and a header": (lines(lambda r, i: f"{i},{some(r)}", head="tid,items\n"), 120, 12),
    "ids": (lines(lambda r, i: f"T{i},{some(r)}"), 120, 12),
    "ids and spaces": (lines(lambda r, i: f"{i} {some(r, sep=' ')}"), 120, 12),
    "sizes": (lines(lambda r, i: f"{i % 4 + 1},{some(r, i % 4 + 1)}"), 120, 12),
    "a numbered header": (lines(lambda r, i: some(r), head="i1,i2,i3,i4,i5\n"), 120, 12),
}


@pytest.mark.parametrize("name", BASKETS)
def test_baskets(saved, name):
    text, n_records, n_items = BASKETS[name]
    data = read(saved(text))
    assert (data.n_records, data.n_items) == (n_records, n_items)
    assert not any("=" in item for item in data.items)


TABLES = {
    "tiny": ("colour,size\nred,S\nblue,M\nred,M\nred,S\n", "colour=red"),
    "scales": (lines(lambda r, i: answers(r, 3, "12345"), head="q1,q2,q3\n"), "q2=5"),
    "scales from 0": (lines(lambda r, i: answers(r, 4, "0123"), head="a,b,c,d\n"), "b=0"),
    "shared answers": (lines(lambda r, i: answers(r, 2, ["lo", "hi"]), head="a,b\n"), "a=lo"),
    "gaps": (lines(lambda r, i: answers(r, 3, ["yes", "no", ""]), head="a,b,c\n"), "a=no"),
    "no header": (lines(lambda r, i: f"{i % 3},{some(r, 1)},{r.random()}"), "column2=tea"),
    "no header, letters": (lines(lambda r, i: answers(r, 8, "abcd")), "column8=a"),
    "spaces": (lines(lambda r, i: f"{i % 3}  {some(r, 1)}", head="dose food\n"), "dose=2"),
    "row names": (lines(lambda r, i: f"r{i},{i % 3},{some(r, 1)}", head="n,food\n"), "n=2"),
    "a product a row": (
        lines(lambda r, i: f"{i},{some(r, 1)},{i % 2}", head="order_id,product,late\n"),
        "product=tea",
    ),
    "sorted": (
        lines(lambda r, i: f"{i // 10},{answers(r, 2, 'ab')}", head="grade,x,y\n"),
        "grade=3",
    ),
    "ticks that repeat the name": ("car,bus,van\n" + "car,,van\n,bus,\n" * 9, "bus=bus"),
    "years": (
        lines(lambda r, i: f"{some(r, 1)},{i % 2},{i % 3}", head="food,2019,2020\n"),
        "2019=1",
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(saved, name):
    text, item = TABLES[name]
    assert item in read(saved(text)).items


QUESTIONS = {
    "two ids": (
        lines(lambda r, i: f"{i // 3 % 3},{i // 9},{some(r, 1)}", head="visit,patient,drug\n"),
        "id=.*visit, patient",
    ),
    "two items": (
        lines(lambda r, i: f"{i // 3},{some(r, 2)}", head="order,sku,description\n"),
        "item=.*sku, description",
    ),
    "an owner and a date": (
        lines(lambda r, i: f"{i // 6},2020-01-0{i % 2 + 1},{some(r, 1)}", head="member,day,item\n"),
        "id=.*member, day",
    ),
    "other names": (
        lines(lambda r, i: f"{i // 3},{some(r, 2)}", head="Beleg,Ware,Gruppe\n"),
        "id=.*item=.*Beleg, Ware, Gruppe",
    ),
    "an id of another name": (
        lines(
            lambda r, i: f"#{i // 3},{some(r, 1)},{answers(r, 4, 'ab')}", head="Name,Item,p,q,r,s\n"
        ),
        "long data.*id=",
    ),
    "ids on first lines only": (
        lines(lambda r, i: f"{'' if i % 3 else i},{some(r, 1)}", head="order,item\n"),
        "Fill it down",
    ),
    "unnamed columns": (
        "age,kids,owns,,\n" + "30,1,car,,van\n40,2,,bus,\n" * 9,
        "2 columns have no name",
    ),
    "counts or answers": (lines(lambda r, i: answers(r, 4, "0012"), head="a,b,c,d\n"), "onehot"),
    "baskets or answers": (lines(lambda r, i: answers(r, 3, "abcde")), "layout='baskets'"),
    "spaces or commas": ("a b c\n" * 30 + "a 1,000 b\n", "sep='space'"),
    "too many cells": (lines(lambda r, i: f"{i % 2},a", head="n,x\n") + "1,b,c\n", "1,b,c"),
    "a header or a basket": (lines(lambda r, i: some(r, 2), head="from,to\n"), "header=True"),
    "one-hot but for one column": (
        lines(
            lambda r, i: f"{some(r, 1)},{answers(r, 11, '000000001')}", head=",".join(WORDS) + "\n"
        ),
        "one-hot, except for: tea",
    ),
    "pairs or lines": (lines(lambda r, i: f"{i // 3} {r.randint(100, 130)}"), "layout='long'"),
    "a code fence": ("```\na,b\n```\n", "code fence"),
    "only a header": ("order_id,item\n", "header but no rows"),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_in_doubt_it_asks(saved, name):
    text, message = QUESTIONS[name]
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_two_one_hot_columns(saved):
    assert read(saved("a,b\nTRUE,FALSE\nFALSE,TRUE\n")).items == ["a", "b"]


def test_ragged_baskets_with_an_id_or_a_short_header(saved):
    assert read(saved("ann,a,b\nbob,b\n"), layout="baskets", id=0).records(["b"]) == ["ann", "bob"]
    assert read(saved("x,y\na,b\nb,c,d\n"), layout="baskets", header=True).n_items == 4


def test_shuffled_order_lines_are_not_a_table():
    rng = random.Random(0)
    rows = [(i // 2, rng.choice(WORDS), "x") for i in range(40_000)]
    rng.shuffle(rows)
    assert read(pd.DataFrame(rows, columns=["order", "item", "store"])).n_records == 20_000


def test_only_a_guess_is_announced(saved, capsys):
    path = saved("a,b\nb\n")
    read(path, layout="baskets"), read([["a"]])
    assert "Read" not in capsys.readouterr().err
    data = read(path)
    assert capsys.readouterr().err == data.summary + "\n"
    assert data.summary == "Read 2 records and 2 items from baskets."


def test_a_last_basket_that_looks_like_a_flag_makes_no_header(saved):
    assert read(saved("B;P;;\nA;E;K;\nA;N;;\nM;;;\nA;F;M;J\nN;;;\n")).n_records == 6


def test_nested_json(saved):
    assert read(saved('{"baskets": [["a", "b"], ["b"]]}')).count(["b"]) == 2
    for orient in "columns", "index", "split":
        with pytest.raises(InputError, match="orient='records'"):
            read(saved(pd.DataFrame({"a": ["x", "y"], "b": ["u", "v"]}).to_json(orient=orient)))


def test_python_objects_that_are_not_baskets(capsys):
    with pytest.raises(InputError, match="Cannot read groups"):
        read(pd.DataFrame({"order": [1], "item": ["a"]}).groupby("order")["item"])
    assert read([[1, 0, 0], [0, 1, 1]]).items == [0, 1]
    assert "layout='onehot'" in capsys.readouterr().err
