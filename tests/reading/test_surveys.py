"""What survey files bring: value labels, refusal codes, ids, and several answers in a cell."""

import gzip
import io
import pickle
import shlex
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from itemsift import InputError, drivers, frequent, mine, read, sniff
from itemsift.cli import main
from itemsift.features import ItemsetFeatures
from itemsift.reading.refusals import Fences
from itemsift.reading.sources import statistical


def counts(data):
    return {item: data.count([item]) for item in data.items}


def n_unknown(data):
    return dict(zip(data.columns.names, data.columns.n_unknown.tolist(), strict=True))


ANSWERS = pd.DataFrame(
    {
        "SEQN": 90001.0 + 3 * np.arange(120) + np.arange(120) % 2,
        "SMOKES": [1.0, 2, 2, 9] * 30,
        "JOB": np.arange(120.0) % 15,
        "AGE": np.minimum(np.arange(120.0)[::-1] % 80 + 20, 90),
    }
)
LABELS = {
    "SMOKES": {1: "Sí", 2: "No", 9: "Refused"},
    "JOB": {code: f"job {code}" for code in range(15)} | {0: "N/A", 13: "Other", 14: "Other"},
    "AGE": {90: "90 or more"},
}


@pytest.fixture(params=["sav", "zsav", "dta"])
def labelled(request, tmp_path):
    path = tmp_path / "no suffix"
    if request.param == "dta":
        pyreadstat.write_dta(ANSWERS, path, variable_value_labels=LABELS)
    else:
        is_packed = request.param == "zsav"
        pyreadstat.write_sav(ANSWERS, path, variable_value_labels=LABELS, compress=is_packed)
    return path


def test_labels_name_the_items_and_are_never_binned(labelled, monkeypatch):
    found = counts(read(labelled))
    assert [found[f"SMOKES={x}"] for x in ("Sí", "No", "Refused")] == [30, 60, 30]
    assert sum(item.startswith("JOB=") for item in found) == 15
    assert found["JOB=N/A"] == found["JOB=Other (13)"] == found["JOB=job 1"] == 8
    assert found["AGE=90 or more"] == 10 and len(found) == 3 + 15 + 6
    for cells in 4 * 39, 4 * 50:  # the last piece is empty, or short
        monkeypatch.setattr(statistical, "_CELLS_AT_ONCE", cells)
        assert counts(read(labelled)) == found


@pytest.mark.parametrize("mark", [9, "9", "Refused"])
def test_a_labelled_refusal_goes_by_code_or_label(labelled, mark):
    data = read(labelled, na_values={"smokes": [mark]})
    assert n_unknown(data)["SMOKES"] == 30 == n_unknown(read(labelled, like=data))["SMOKES"]


def test_declared_missing_values_are_unknown(tmp_path):
    sav, dta = tmp_path / "a.sav", tmp_path / "a.dta"
    frame = ANSWERS[["SMOKES"]].assign(TOWN=["a", "b", "zz"] * 40)
    ranges = {"SMOKES": [{"lo": 7, "hi": 9}], "TOWN": ["zz"]}
    pyreadstat.write_sav(frame, sav, missing_ranges=ranges)
    assert n_unknown(read(sav)) == {"SMOKES": 30, "TOWN": 40}
    pyreadstat.write_dta(
        frame.astype(object).replace(9, "r"), dta, missing_user_values={"SMOKES": ["r"]}
    )
    assert n_unknown(read(dta)) == {"SMOKES": 30, "TOWN": 0}


def test_spss_portable_files_are_not_text(tmp_path):
    pyreadstat.write_por(ANSWERS[["SMOKES"]], path := tmp_path / "a.por")
    assert counts(read(path)) == {"SMOKES=1": 30, "SMOKES=2": 60, "SMOKES=9": 30}


def test_ids_and_weights_however_they_are_spelled(saved):
    rows = (f'"93,{3 * i:03}",{"fm"[i % 2]},1.{i % 17}E+03\n' for i in range(40))
    assert read(saved("SEQN,sex,fnlwgt\n" + "".join(rows))).items == ["sex=f", "sex=m"]


def test_old_stata_files_keep_short_fractions(tmp_path):
    frame = pd.DataFrame({"dose": np.float32([0.1, 0.3] * 5), "arm": pd.Categorical([*"ab"] * 5)})
    frame.to_stata(path := tmp_path / "a.dta", version=114, write_index=False)
    assert read(path).items == ["arm=a", "arm=b", "dose=0.1", "dose=0.3"]


def test_sas_zeros_packed_or_through_pandas(tmp_path, saved):
    frame = pd.DataFrame({"DRINKS": [0.0, 1, 2] * 9, "SEX": [*"fmf"] * 9})
    pyreadstat.write_xport(frame, path := tmp_path / "a.xpt", file_format_version=5)
    with zipfile.ZipFile(archive := tmp_path / "b.zip", "w") as packed:
        packed.write(path, "A.XPT ")
    theirs = frame.replace(0.0, 5.397605346934028e-79)
    zipped = saved(gzip.compress(path.read_bytes()), "a.xpt.gz")
    for source in (
        path,
        archive,
        zipped,
        io.BytesIO(path.read_bytes()),
        theirs,
        saved(theirs.to_csv(index=False)),
    ):
        assert counts(read(source)) == {f"DRINKS={n}": 9 for n in range(3)} | {
            "SEX=f": 18,
            "SEX=m": 9,
        }


@pytest.mark.parametrize("name", ["a.sas7bdat", "no suffix"])
def test_sas_data_sets(tmp_path, name):
    frame = pd.DataFrame({"DRINKS": [0.0, 1, None] * 9, "CITY": ["Köln", "Oslo", "Köln"] * 9})
    pyreadstat.write_sas7bdat(frame, path := tmp_path / name)
    assert counts(read(path)) == {"DRINKS=0": 9, "DRINKS=1": 9, "CITY=Köln": 18, "CITY=Oslo": 9}


def test_a_damaged_file_and_a_missing_extra_get_a_message(labelled, saved, monkeypatch):
    content = labelled.read_bytes()
    name = "a.sav" if content.startswith(b"$") else "a.dta"
    with pytest.raises(InputError, match=r"as an? (SPSS|Stata) file"):
        read(saved(content[:300], name))
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"(SPSS|Stata) file.*pip install 'itemsift\[survey\]'"):
        read(saved(content, name))


@pytest.mark.parametrize(
    ("name", "options", "n_items", "item"),
    [
        ("labelled.sav", {}, 5, "SMOKES=Yes"),
        ("labelled.dta", {}, 6, "SMOKES=Refused"),
        ("codes.xpt", {}, 6, "DRINKS=0"),
        ("multi_select.csv", {}, 7, "Languages=SQL"),
        ("multi_select.csv", {"layout": "table", "split": ";"}, 7, "Languages=SQL"),
    ],
)
def test_the_shared_cases(shared, name, options, n_items, item):
    data = read(shared / "cases" / name, **options)
    assert (data.n_records, data.n_items) == (60, n_items) and item in data.items


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (range(48, 82), [7777, 9999]),
        (range(31), [77, 88, 99]),
        (range(18, 81), [99]),
        ([1, 2], [7, 9]),
        (range(1, 6), [9]),
        (range(91), [-9, -8]),
        (range(0, 90000, 50), [-1, 999998, 999999]),
        (range(1, 6), [-99, 99]),
        (range(-3, 4), [-99, 99]),
        (np.arange(15, 50, 0.1), [999.9]),
        (range(18, 100), []),
        (range(11), []),
        (range(1, 10), []),
        (range(-9, 10), []),
        (range(-3, 31), []),
        ([1, 5, 9], []),
        ([*range(6), 8], []),
        (range(1, 5), [7, 9]),
        ([0, 99], []),
        ([*range(50), 5000], []),
        ([*range(50), 99, 300], []),
    ],
)
def test_which_numbers_are_refusal_codes(real, codes):
    numbers = np.array([*real, *codes], float)
    assert numbers[Fences.of(numbers).are_codes(numbers)].tolist() == codes


def heights(*others):
    cells = [*map(str, [*range(55, 75)] * 5), *others]
    return pl.DataFrame({"height": cells, "sex": [*"fm" * 60][: len(cells)]})


@pytest.mark.parametrize("bins", [None, {"height": [60, 71]}])
def test_codes_share_no_bin(bins):
    data, plain = read(heights("9999", "9999", "7777"), bins=bins), read(heights(), bins=bins)
    own = {item: n for item, n in counts(data).items() if item.startswith("height")}
    real = {item: n for item, n in counts(plain).items() if item.startswith("height")}
    assert own == real | {"height=7777": 1, "height=9999": 2}
    later = counts(read(heights("9999", "120"), like=plain))
    assert later["height=9999"] == 1 and later["height=71 and over"] == 21
    stored = ItemsetFeatures.from_result(frequent(plain, min_count=1, max_size=1))
    rows = pickle.loads(pickle.dumps(stored)).transform(heights("9999", "120")).toarray()
    assert rows[-2:].sum(1).tolist() == [1, 2]


def test_other_data_may_range_more_widely():
    later = counts(read(heights("88", "99", "-8"), like=read(heights())))
    assert (later["height=71 and over"], later["height=under 59"]) == (22, 21)
    later = counts(read(heights("88", "99"), like=read(heights("99"))))
    assert (later["height=71 and over"], later["height=99"]) == (21, 1)


def test_the_offered_option_works(saved, capsys):
    path = saved(heights("9999", "NA", "-9").write_csv())
    (warning,) = read(path).warnings
    assert "na_values={'height': [-9, 9999, 'NA']}" in warning
    assert (
        main(["frequent", str(path), "--min-count=1", *shlex.split(warning.partition("}, or ")[2])])
        == 0
    )
    out, err = capsys.readouterr()
    assert "3 unknown cells" in err and "9999" not in out


def test_codes_share_no_range_of_a_covariate():
    frame = heights("9999", "9999").with_columns(a=pl.Series([*"xyz"] * 34))
    sizes = mine(frame, given="height", bins={"height": [65]}).data.strata_found.sizes
    assert sorted(sizes) == [2, 50, 50]


def test_codes_pass_no_threshold():
    frame = heights("9999", "9999")
    for source in frame, frame.with_columns(pl.col("height").replace("60", "61")).tail(30):
        tall = source["height"].cast(int).is_between(71, 100).sum()
        assert drivers(source, target="height>=71").data.count(["height>=71"]) == tall


def test_a_refusal_is_not_a_count_of_one_hot_items():
    frame = pl.DataFrame({"a": [0, 0, 0, 1, 0, 9] * 10, "b": [1, 0, 0, 0, 0] * 12})
    assert "a=9" in read(frame).warnings[0]
    data = read(frame, na_values=9)
    assert counts(data) == {"a": 10, "b": 12} and n_unknown(data)["a"] == 10


def test_ascending_ids_yield_no_items(saved):
    table = ANSWERS[["SMOKES", "SEQN"]]
    flags = pd.DataFrame({"a": ANSWERS.JOB % 2, "SEQN": ANSWERS.SEQN, "b": ANSWERS.JOB // 8})
    for frame, n_items in (table, 3), (flags, 2):
        for source in frame, saved(frame.to_csv(index=False)):
            data = read(source)
            assert data.n_items == n_items and "SEQN" in data.warnings[0]
    assert read(table, columns=["SMOKES", "SEQN"]).n_items == 8


@pytest.fixture(scope="module")
def ticked():
    """By respondent, the answers, or None."""
    rng = np.random.default_rng(0)
    ticks = rng.random((400, 5)) < 0.4
    ticks[:, 1] = ticks[:, 0] ^ (rng.random(400) < 0.1)
    tools = np.array(["C", "C++", "Go", "R", "SQL"])
    return [tools[row].tolist() or None for row in ticks]


def table(ticked, spell=";".join):
    return pl.DataFrame({"role": [*"ab"] * 200, "uses": [x and spell(x) for x in ticked]})


@pytest.mark.parametrize("spell", [";".join, "; ".join, "|".join, ", ".join, str, list])
def test_each_answer_is_an_item_and_a_blank_is_unknown(ticked, spell, saved):
    frame = table(ticked, spell)
    for source in [frame, frame.to_pandas()] + (
        [] if spell is list else [saved(frame.write_csv())]
    ):
        data = read(source)
        assert data.n_items == 7 and n_unknown(data)["uses"] == ticked.count(None) > 0
        for tool in "C", "C++", "SQL":
            assert data.records([f"uses={tool}"]) == [
                i for i, x in enumerate(ticked) if tool in (x or ())
            ]
        assert counts(read(source, **sniff(source).options)) == counts(data)


def test_answers_are_mined_negated_and_stored(ticked):
    frame = table(ticked)
    assert mine(frame, given="role")["items"] == [("uses=C", "uses=C++")]
    rivals = table([x and [*x, *["Zig"] * ("R" not in x)] for x in ticked])
    assert ("not uses=R", "uses=Zig") in mine(rivals, negate="uses=R")["items"]
    fitted = pickle.loads(pickle.dumps(ItemsetFeatures().fit(frame)))
    new = pl.DataFrame({"role": [*"aaa"], "uses": ["C++;Zig;C", "C", None]})
    assert fitted.transform(new).toarray()[:, 0].tolist() == [1, 0, 0]


def test_answers_of_one_column_are_questions_of_their_own(ticked):
    frame = table([x and [*x, *["Zig"] * ("R" in x and i % 9 > 0)] for i, x in enumerate(ticked)])
    printed = str(mine(frame))
    assert "uses=C++" in printed and "uses=Zig" in printed  # neither is folded away
    assert drivers(frame, target="uses=C")[0].conditions == ("uses=C++",)


def test_split_by_column_and_its_flags(ticked, saved, capsys):
    path = saved(table(ticked).write_csv())
    assert sniff(path).options["split"] == {"uses": ";"}
    assert "uses=C;C++" in read(path, split={"uses": None}).items
    for flags, item in (sniff(path).flags, '"uses=C++"'), ("--split uses=none", "uses=C;C++"):
        assert (
            main(["frequent", str(path), "--min-count=1", "--format=csv", *shlex.split(flags)]) == 0
        )
        assert item in capsys.readouterr().out
    with pytest.raises(InputError, match="no column 'use'"):
        read(path, split={"use": ";"})


def test_marks_among_answers():
    frame = pl.DataFrame(
        {"q": ["a/b", "Refused", "N/A", "b/Refused", "/", None, "b/b"], "k": [*"xyxyxyx"]}
    )
    options = {"layout": "table", "split": "/", "na_values": "Refused", "columns": "q"}
    assert counts(read(frame, **options)) == {"q=a": 1, "q=b": 3}
    assert n_unknown(read(frame, **options)) == {"q": 4}
    assert counts(read(frame, **options, missing="item"))["q=missing"] == 4
    assert n_unknown(read(frame, **options, missing="absent")) == {"q": 0}


@pytest.mark.parametrize(
    "values",
    [
        ["Yes, always", "Yes, sometimes", "No"],
        ["LHR|JFK", "JFK|LHR", "CDG|JFK"],
        ["1,5", "5,1", "1", "5"],
        ["$1,000 to $4,999", "$5,000 to $9,999", "under $1,000", "$10,000 or more"],
        ["Paris, France", "Lyon, France", "France", "Rome, Italy", "Italy", "Oslo, Norway"],
        ["TV, radio", "TV, radio, web", "web", "web, post", "TV, radio, post", "post"],
    ],
)
def test_where_it_is_not_plain_a_cell_stays_whole(values):
    frame = pl.DataFrame({"k": [*"ab"] * 6 * len(values), "q": values * 12})
    assert read(frame).n_items == 2 + len(values)
