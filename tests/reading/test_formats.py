"""Each format is read by its own rules."""

import datetime as dt
import gzip
import io
import json
import random
import re
import struct
import uuid
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from oracles.reading import covers_of, held_by

from itemsift import InputError, mine, read, sniff
from itemsift.reading.kernels.text_scan import count_cells
from itemsift.reading.sources import files

MAIN = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
_rng = random.Random(0)
NUMBERS = [sorted(_rng.sample(range(1, 11), _rng.randint(1, 4))) for _ in range(40)]
SPACED = [" ".join(map(str, basket)) for basket in NUMBERS]
EXPECTED = covers_of([list(map(str, basket)) for basket in NUMBERS])

CASES = [
    ("tick_boxes.csv", {}, (200, 2)),
    ("hash_header.csv", {}, (60, 7)),
    ("long_header.csv.gz", {}, (60, 2000)),
    ("long_no_header.csv", {"layout": "long"}, (61, 11)),
    ("three_header_rows.csv", {}, (60, 4)),
    ("region_na.csv", {"na_values": {"region": []}}, (60, 5)),
    ("comments.arff", {}, (60, 4)),
    *(
        (name, {}, (60, 10))
        for name in [
            "numbered_baskets.csv",
            "web_shop_export.csv",
            "windows_1251.csv",
            "spmf_names.txt",
            "spmf_utility.txt",
            "numbers.jsonl",
            "pandas_index.parquet",
            "uuid_ids.parquet",
        ]
    ),
]


@pytest.mark.parametrize(("name", "options", "shape"), CASES)
def test_shared_cases(shared, name, options, shape):
    path = shared / "cases" / name
    for data in read(path, **options), read(path, **sniff(path, **options).options):
        assert (data.n_records, data.n_items) == shape


@given(st.text("a,,\n", max_size=300))
def test_cells_are_counted_as_python_counts_them(text):
    lines = text.split("\n")
    widths = np.empty(len(lines), np.int32)
    count_cells(np.frombuffer(f"{text}\n".encode(), np.uint8), ord(","), widths)
    assert widths.tolist() == [len(line.split(",")) for line in lines]


@pytest.mark.parametrize(
    "spell",
    [
        lambda i, items: f"{i + 1} {items}",
        lambda i, items: f"{i + 1},{items.replace(' ', ',')}",
        lambda i, items: f"{len(items.split())} {items}",
        lambda i, items: f"{i // 3} {i % 3 * 10} {len(items.split())} {items}",
        lambda i, items: f"{items}:9:{items}",
        lambda i, items: f"{items.replace(' ', ' -1 ')} -1 -2",
        lambda i, items: items + "\n%half" * (i == 20),
        lambda i, items: json.dumps([float(x) for x in items.split()]).replace(".0", ""),
    ],
)
def test_what_stands_beside_the_items_is_no_item(saved, spell):
    path = saved("".join(f"{spell(i, items)}\n" for i, items in enumerate(SPACED)))
    assert held_by(read(path)) == held_by(read(path, **sniff(path).options)) == EXPECTED


def test_line_numbers_are_pointed_out_when_the_layout_is_given(saved):
    path = saved("".join(f"{100 + i} {items}\n" for i, items in enumerate(SPACED)))
    assert "pass id=0" in read(path, layout="baskets").warnings[0]


def test_a_basket_with_a_blank_id_or_no_items_is_a_record(saved):
    assert read(saved("7,a,b\n,b\n9\n"), layout="baskets", id=0).n_records == 3
    assert read(saved("{a,b}\n{}\n\n{b}\n")).records(["b"]) == [0, 2]


def test_spmf_names(saved):
    path = saved("@CONVERTED_FROM_TEXT\n@ITEM=1=green tea\n@ITEM=2=jam\n1 2\n% more\n2\n")
    assert held_by(read(path)) == {"green tea": [0], "jam": [0, 1]}


def test_one_name_a_line(saved):
    assert read(saved("whole milk\nrye bread\ntea\n" * 9)).items == [
        "rye bread",
        "tea",
        "whole milk",
    ]
    assert read(saved("bread milk\nbread\nmilk tea\ntea\nbread milk tea\n" * 9)).n_items == 3
    with pytest.raises(InputError, match="one name or several"):
        read(saved("whole milk\nrye bread\n" * 9))


def test_a_few_names_are_never_cut_in_silence(saved):
    with pytest.raises(InputError, match="one name or several"):
        read(saved("whole milk\nrye bread\ntea\n"))
    assert read(saved("whole milk\nrye bread\ntea\n" * 2)).n_items == 3
    assert "sep=',' keeps" in read(saved("whole milk\nskim milk\ntea\n")).warnings[0]
    assert "sep=',' keeps" in read(saved("whole milk\nmilk\nrye bread\nbread\n" * 9)).warnings[0]


@pytest.mark.parametrize("start", ["<!DOCTYPE html>", '<?xml version="1.0"?>', "\n<TABLE>"])
def test_a_web_page_named_as_a_workbook_is_refused(saved, start):
    with pytest.raises(InputError, match="HTML or XML"):
        read(saved(start + "\n<tr><td>whole milk</td></tr>" * 20, "export.xls"))


def test_a_comma_that_may_mark_thousands_is_asked_about(saved):
    amounts, bins = [f"{i},{700 + i}" for i in range(1, 21)], {"x": [1000]}
    path = saved("k\tx\n" + "".join(f"a\t{x}\n" for x in amounts))
    with pytest.raises(InputError, match=r"1,701.*decimal="):
        read(path, bins=bins)
    assert read(path, bins=bins, decimal=",").count(["x=under 1000"]) == 20
    first = read(saved("k\tx\n" + "".join(f"0,5\t{x}\n" for x in amounts)), bins=bins)
    assert first.count(["x=under 1000"]) == 20
    assert read(saved("k\tx\na\t1,790\n"), like=first).count(["x=under 1000"]) == 1


def test_a_column_s_own_marks_replace_the_defaults():
    frame = pd.DataFrame(
        {"region": ["NA", "EU", "-"] * 3, "plan": ["NA", "x", "-", "y"] * 2 + ["x"]}
    )
    data = read(frame, na_values={"Region": "-"})
    assert data.items == ["plan=-", "plan=x", "plan=y", "region=EU", "region=NA"]
    assert read(frame[:1], like=data).items == ["region=NA"]
    assert (
        read(frame, id="region", item="plan", na_values={"region": [], "plan": "-"}).n_records == 3
    )
    with pytest.raises(InputError, match="no column 'area'"):
        read(frame, na_values={"area": []})
    with pytest.raises(InputError, match="has none"):
        read([["a"]], na_values={"area": []})


def test_a_record_beside_its_owner_and_a_code_beside_its_name():
    lines = pd.DataFrame({"line_id": range(60), "InvoiceNo": np.arange(60) // 3})
    lines = lines.assign(CustomerID=lines.InvoiceNo // 2, StockCode=np.arange(60) % 7)
    lines["Description"] = [f"thing {code}" for code in lines.StockCode]
    assert repr(sniff(lines)) == "layout='long', id=['InvoiceNo'], item='Description'"
    lines.loc[0, "Description"] = "damaged"
    data = read(lines)
    assert (data.items, len(data.record_columns["CustomerID"]().values)) == ([*range(7)], 10)
    with pytest.raises(InputError, match="perhaps CustomerID, stay_id"):
        read(lines.rename(columns={"InvoiceNo": "stay_id"}))


def test_an_id_on_first_lines_only_gives_way_to_a_filled_one():
    rows = [(f"#{i // 3}", "abcd"[i % 4], None if i % 3 else i) for i in range(60)]
    assert sniff(pd.DataFrame(rows, columns=["Name", "Item", "Id"])).options["id"] == ["Name"]


def test_a_large_parquet_path_is_no_pattern(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 10)
    for name, item in ("sales[1]", "right"), ("sales1", "wrong"):
        pd.DataFrame({"order": [1, 1], "item": [item, "a"]}).to_parquet(
            tmp_path / f"{name}.parquet"
        )
    assert read(tmp_path / "sales[1].parquet").items == ["a", "right"]


def test_parquet_indexes_and_uuids(tmp_path):
    path, ids = tmp_path / "a.parquet", [uuid.UUID(int=2**127 + i) for i in range(2)]
    pd.DataFrame({"a": [True, False, True], "b": True}, index=[7, 3, 9]).to_parquet(path)
    assert read(path).records(["a"]) == ["7", "9"]
    pq.write_table(pa.table({"order": [x.bytes for x in ids * 2], "item": list("abca")}), path)
    assert read(path).records(["b"]) == [str(ids[1])]


CODES = pd.DataFrame({"branch": pd.Categorical([*range(10, 40)] * 3), "k": list("abc") * 30})


@pytest.mark.parametrize(
    "source",
    [
        CODES,
        pa.table(CODES),
        io.BytesIO(CODES.to_parquet()),
        pl.DataFrame(CODES.astype(str).to_dict("list"), {"branch": pl.Categorical, "k": pl.String}),
    ],
)
def test_declared_categories_are_not_binned(source):
    assert read(source, bins=3).n_items == 33


def test_arrow_types():
    baskets = [["a", "b"], None, ["b"]]
    for kind in pa.list_(pa.string()), pa.list_view(pa.string()):
        cells = pa.array(baskets, kind)
        for source in pa.table({"items": cells}), pd.Series(pd.arrays.ArrowExtensionArray(cells)):
            assert held_by(read(source)) == {"a": [0], "b": [0, 2]}
    wide = pa.table({"x": pa.array([Decimal("1.5"), Decimal("20")], pa.decimal256(40, 1))})
    assert read(wide, bins={"x": [2]}).items == ["x=2 and over", "x=under 2"]
    maps = pa.table({"items": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8()))})
    for source in maps, maps.to_pandas(types_mapper=pd.ArrowDtype), maps.to_pandas():
        with pytest.raises(InputError, match=r"maps|pairs"):
            read(source)


def test_arff_escapes_gaps_and_comments(saved):
    head = "@relation r\n@attribute a {NA,'x\\ty','5%'} % why\n@attribute b {u,v w}\n@data\n"
    data = read(saved(head + "NA\tu % checked\n'x\\ty' u\n'5%',v w\n?, u\n"))
    assert held_by(data) == {
        "a=NA": [0],
        "a=x\ty": [1],
        "a=5%": [2],
        "b=u": [0, 1, 3],
        "b=v w": [2],
    }


@pytest.mark.parametrize("row", ["x,u,{2}", "x {0.5}", "{0 x, 1 u}, {2}"])
def test_arff_instance_weights_are_named(saved, row):
    with pytest.raises(InputError, match=r"Row 2 .* instance weight"):
        read(saved(f"@relation r\n@attribute a {{x}}\n@attribute b {{u}}\n@data\nx,u\n{row}\n"))


def test_json_lines_may_start_with_a_number_that_is_not_finite(saved):
    assert held_by(read(saved("[NaN, 1]\n[2, Infinity]\n"))) == {"1": [0], "2": [1], "inf": [1]}


def workbook(cells):
    """From (row, column, value, number format)."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        for row, column, value, form in cells:
            sheet.write(row, column, value, book.add_format({"num_format": form}))
    return io.BytesIO(stream.getvalue())


def test_a_workbook_s_cells_are_read_as_they_are_shown():
    shown = [(dt.time(9, 5), "hh:mm"), (dt.time(0), "hh:mm"), (dt.date(2020, 1, 2), "d/m/yy")]
    shown += [(123, "00000"), (123, "0"), ("12", "00000"), (1.5, "[h]:mm"), (0.1 + 0.2, "")]
    data = read(workbook((2, 1 + i, *cell) for i, cell in enumerate(shown)), layout="baskets")
    times = {"00:00:00", "09:05:00", "36:00:00", "2020-01-02"}
    assert {*data.items} == {"00123", "12", "123", "0.3", *times}


def test_a_far_cell_is_named_unless_it_is_empty(monkeypatch):
    assert read(workbook([(0, 0, "a", "0"), (1048575, 16383, None, "0.0")])).items == ["a"]
    with pytest.raises(InputError, match=r"17179869184 cells.*stray cell"):
        read(workbook([(0, 0, "a", "0"), (1048575, 16383, "b", "0")]))
    monkeypatch.setattr("itemsift.reading.sources.workbook.MAX_CELLS", 999)
    with pytest.raises(InputError, match=r"row 100 and column 10\b.*stray cell"):
        read(workbook([(0, 0, "a", "0"), (99, 9, "b", "0")]))


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return io.BytesIO(stream.getvalue())


def xls(row, column, digits=1):
    """With 12 in A1, and in one more cell, counted from 1, that shows so many digits."""
    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    sheet.write(0, 0, 12)
    sheet.write(row - 1, column - 1, 12, xlwt.easyxf(num_format_str="0" * digits))
    book.save(stream)
    return io.BytesIO(stream.getvalue())


def ods(row, column, digits=1):
    cell = '<table:table-cell office:value-type="float" office:value="12"><text:p>{}</text:p>'
    first, last = (cell.format("12".zfill(n)) + "</table:table-cell>" for n in (1, digits))
    gap = '<table:table-row table:number-rows-repeated="{}"><table:table-cell/></table:table-row>'
    spaces = {"office": "office", "table": "table", "text": "text", "number": "datastyle"}
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    declared = " ".join(f'xmlns:{key}="{urn}:{name}:1.0"' for key, name in spaces.items())
    content = f"""<office:document-content {declared}>
        <number:number number:min-integer-digits="{digits}"/><office:body><office:spreadsheet>
        <table:table table:name="S"><table:table-row>{first}</table:table-row>{gap.format(row - 2)}
        <table:table-row><table:table-cell table:number-columns-repeated="{column - 1}"/>{last}
        </table:table-row>{gap.format(1048576 - row)}</table:table>
        </office:spreadsheet></office:body></office:document-content>"""
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = re.sub(r">\s+<", "><", content)
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def xlsb(row, column, digits=1):
    """The same, in a sheet that states the largest size."""

    def record(kind, data=b""):
        varint = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
        return bytes([*varint, len(data)]) + data

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(0x81) + record(0x94, struct.pack("<4I", 0, 1048575, 0, 16383)) + record(0x91)
    for down, across in (0, 0), (row - 1, column - 1):
        sheet += record(0, struct.pack("<I13x", down)) + record(5, struct.pack("<I4xd", across, 12))
    book = record(0x9C, bytes(8) + wide("rId1") + wide("S")) + record(0x90) + record(0x84)
    form = record(0x267, struct.pack("<I", 1)) + record(0x2C, b"\xa4\0" + wide("0" * digits))
    link = '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin"/></Relationships>'
    root = link.replace('Target="worksheets/sheet1.bin"', f'Type="{MAIN}" Target="xl/workbook.bin"')
    return zipped(
        {
            "_rels/.rels": root,
            "xl/workbook.bin": book,
            "xl/_rels/workbook.bin.rels": link,
            "xl/styles.bin": form + record(0x269, bytes(4)),
            "xl/worksheets/sheet1.bin": sheet + record(0x92),
        }
    )


@pytest.mark.parametrize("book", [xls, ods])
def test_other_workbooks_keep_their_zeros(book):
    assert read(book(3, 2), layout="baskets").items == ["12"]
    assert held_by(read(book(3, 2, 5), layout="baskets", keep_empty=False)) == {
        "12": [0],
        "00012": [1],
    }


def test_a_compressed_workbook_keeps_its_zeros():
    content = workbook([(0, 0, 12, "00000")]).read()
    for source in io.BytesIO(gzip.compress(content)), zipped({"a.xlsx": content}):
        assert read(source).items == ["00012"]


def test_a_binary_format_needs_no_zero_byte_to_be_named(saved):
    with pytest.raises(InputError, match="pdf"):
        read(saved(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n"))


def test_a_binary_workbook_names_its_lost_zeros():
    plain, padded = (read(xlsb(3, 2, digits), layout="baskets") for digits in (1, 5))
    assert plain.items == padded.items == ["12"]
    assert ["zeros" in data.summary for data in (plain, padded)] == [False, True]


@pytest.mark.parametrize("book", [ods, xlsb])
def test_other_workbooks_with_a_far_cell_are_refused(book):
    with pytest.raises(InputError, match="stray cell"):
        read(book(1048570, 16384))


@pytest.mark.parametrize("piece_bytes", [100, 1 << 20])
@pytest.mark.parametrize("name", ["a.parquet.gz", "inside.parquet.gz", "a.zip", "a.xlsx.gz"])
def test_binary_formats_may_be_compressed(saved, monkeypatch, name, piece_bytes):
    monkeypatch.setattr(files, "PIECE_BYTES", piece_bytes)
    lines = pd.DataFrame({"order": [1, 1, 2], "item": list("aba")})
    lines.to_excel(book := io.BytesIO(), index=False, engine="xlsxwriter")
    content = {
        "a.parquet.gz": gzip.compress(lines.to_parquet()),
        "inside.parquet.gz": lines.to_parquet(compression="gzip"),
        "a.zip": zipped({"a.parquet": lines.to_parquet()}).read(),
        "a.xlsx.gz": gzip.compress(book.getvalue()),
    }[name]
    assert held_by(read(saved(content, name))) == {"a": [0, 1], "b": [0]}


def test_an_archive_of_several_files_is_refused():
    with pytest.raises(InputError, match="several files"):
        read(zipped({"a.csv": "a,b", "b.csv": "b,c"}))


def test_text_pasted_into_one_column_of_a_workbook():
    assert read(workbook((i, 0, x, "@") for i, x in enumerate(["a,b", "b", "c,a"]))).n_items == 3


@pytest.mark.parametrize("kind", ["parquet", "xlsx", "json", "csv.gz"])
def test_a_hierarchy_in_any_format(tmp_path, kind):
    path, parents = tmp_path / f"h.{kind}", pd.DataFrame({"item": [1, 2, 3], "up": list("xxy")})
    {
        "parquet": parents.to_parquet,
        "xlsx": lambda to: parents.to_excel(to, index=False, engine="xlsxwriter"),
        "json": lambda to: parents.to_json(to, orient="records"),
        "csv.gz": lambda to: parents.to_csv(to, index=False, sep=";"),
    }[kind](path)
    assert mine([[1, 3], [2], [3]], hierarchy=path, level=1).data.items == ["x", "y"]


@pytest.mark.parametrize(
    ("name", "start", "kind"), [("a", b"%PDF-1.4\n", "pdf"), ("a.rds", b"X\n", r"\(rds\)")]
)
def test_other_binary_formats_are_named(saved, name, start, kind):
    with pytest.raises(InputError, match=kind) as refusal:
        read(saved(start + bytes(range(256)), name))
    assert "encoding" not in str(refusal.value)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "хлеб молоко чай"),
        ("cp1253", "ψωμί γάλα τυρί αυγά ντομάτες ζάχαρη καφές"),
        ("cp1250", "mąka śmietana jabłka masło wędlina ogórki pieczeń mięso"),
        ("cp1250", "čaj máslo vejce kuře těstoviny rýže hořčice zelí"),
        ("cp932", "牛乳 パン りんご お茶 たまご"),
        ("gb18030", "牛奶 面包 苹果 鸡蛋 大米 水果 蔬菜"),
        ("cp949", "우유 사과 계란 라면 김치"),
    ],
)
def test_other_code_pages_are_found_and_named(saved, encoding, words):
    text = f"{words.replace(' ', ',')}\n{words.split()[0]}\n" * 9
    for above in "", "tea,tea\n" * 9000:
        data = read(saved((above + text).encode(encoding)), layout="baskets", header=False)
        assert {*data.items} - {"tea"} == {*words.split()} and "Decoded as" in data.warnings[0]


@pytest.mark.parametrize("word", ["£5", "piña", "20°C", "µg", "crème", "½ pint", "Größe", "Éclair"])
@pytest.mark.parametrize("n_plain", [2, 9000])
def test_a_lone_western_accent_is_not_garbled(saved, word, n_plain):
    text = "tea,jam\ntea\n" * n_plain + f"{word},tea\n"
    assert word in read(saved(text.encode("cp1252"))).items
    onehot = f"tea;jam;{word}\n" + "1;0;1\n0;1;1\n" * n_plain
    assert word in read(saved(onehot.encode("cp1252"))).items


def test_damaged_utf8_is_not_taken_for_a_code_page(saved):
    with pytest.raises(InputError, match="not valid utf-8"):
        read(saved("crème,café\nthé\n".encode() + "thé\n".encode("cp1252")))
