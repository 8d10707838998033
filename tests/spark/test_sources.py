"""Paths, the command, and what is refused."""

import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from pyspark.sql import functions as sql
from spark.samples import SAMPLES, on_spark

import itemsift
from itemsift.cli import main
from itemsift.spark import reading, values

LINES = SAMPLES["order_lines"]


@pytest.mark.parametrize("name", ["lines.csv", "lines.parquet"])
def test_the_command_gives_the_same_on_spark(spark, tmp_path, capsys, name):
    path = str(tmp_path / name)
    (pa.csv.write_csv if name.endswith("csv") else pa.parquet.write_table)(LINES.table, path)
    arguments = ["mine", path, "--id", "order.id", "--item", "product", "--format", "json"]
    outputs = []
    for engine in [], ["--spark", spark.sparkContext.master]:
        assert main([*arguments, "--exclude", "d", *engine]) == 0
        outputs.append(json.loads(capsys.readouterr().out))
    assert outputs[0] == outputs[1] and outputs[0]["itemsets"]


def test_a_csv_file_as_people_save_it(spark, tmp_path):
    path = tmp_path / "joined.csv"
    path.write_text(
        '\ufefforder,item\r\n1,"a, ""b"""\r\n,\r\norder,item\r\n1,x\r\n2, x \r\n', "utf-8"
    )
    data = itemsift.read(path, id="order", item="item", spark=spark)
    assert (data.n_records, data.items, data.count("x")) == (2, ['a, "b"', "x"], 2)


def test_csv_files_give_what_they_give_locally(spark, tmp_path):
    path = tmp_path / "a.csv"
    for text, options in [
        ("Tea,Coffee\n" + "Tea,\n,\nTea,Coffee\n,Coffee\n" * 9, {}),
        ("a,b\n" + "yes,no\nno,yes\n" * 700 + ",\na,b\nyes,\n", {}),
        ("k;x\n" + "a;1,790\nb;2,500\n" * 9, {"sep": ";", "bins": {"x": [2]}}),
        ("order,item\n1,é\n1,b\n2,é\n", {"encoding": "utf-16"}),
    ]:
        path.write_text(text, options.get("encoding"))
        data, local = itemsift.read(path, spark=spark, **options), itemsift.read(path, **options)
        assert (data.n_records, sorted(data.warnings)) == (local.n_records, sorted(local.warnings))
        assert dict(zip(data.labels, data.counts)) == dict(zip(local.labels, local.counts))  # noqa: B905
    with pytest.raises(itemsift.InputError, match="encoding='utf-16'"):
        itemsift.read(path, spark=spark)
    path.write_text("k;x\na;1.500\nb;950\n")
    with pytest.raises(itemsift.InputError, match="decimal="):
        itemsift.read(path, spark=spark, sep=";", bins={"x": [1000]})


def test_totals_are_never_records_in_silence(spark, tmp_path):
    path, rows = tmp_path / "a.csv", "who,n\n" + "men,3\nwomen,5\n" * 9
    path.write_text(rows + "Total,72\nSource: a census,\n")
    with pytest.raises(itemsift.InputError, match=r"2 rows labelled as totals.*skip_footer=0"):
        itemsift.read(path, spark=spark)
    path.write_text(rows + "Total,8\n" * 9)
    assert "9 rows labelled as totals" in itemsift.read(path, spark=spark).warnings[0]


def test_a_connect_session_is_no_address():
    session = type("SparkSession", (), {"__module__": "pyspark.sql.connect.session"})()
    with pytest.raises(itemsift.InputError, match="Spark Connect"):
        itemsift.read("a.csv", spark=session)


def test_shuffled_lines_are_recognised_though_the_first_ids_differ(spark):
    lines = spark.range(6000).select(
        (sql.col("id") % 2000).alias("order_id"), (sql.col("id") % 7).alias("product")
    )
    data = itemsift.read(lines)
    assert (data.n_records, data.n_items, data.counts.sum()) == (2000, 7, 6000)


def test_a_column_is_read_alike_in_every_piece(spark):
    """Only the last partition shows that the comma marks decimals."""
    amounts = [f"{1 + row % 30},{100 + row}" for row in range(99)] + ["1,5"]
    table = pa.table({"amount": amounts, "kind": ["Tea", "tea", "tea", "milk"] * 25})
    options = {"layout": "table", "merge_case": True}
    data, local = (itemsift.read(source, **options) for source in (on_spark(spark, table), table))
    assert dict(zip(data.labels, data.counts)) == dict(zip(local.labels, local.counts))  # noqa: B905


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("absent.parquet", None, "cannot read"),
        ("baskets.dat", "1 2 3\n", "as Parquet"),
        ("semicolons.csv", "order;item\n1;tea\n", "Pass sep="),
        ("empty.csv", "order,item\n", "no records"),
        ("ragged.csv", "order,item,n\n" + "1,tea,1\n" * 2000 + "1,milk,whole,2\n", "milk,whole"),
        ("other.csv", "a,b\n1,2\n", "no column 'order'"),
        ("latin.csv", "order,item\n1,café\n1,cafè\n", "not UTF-8"),
        ("bare.csv", "1,7\n1,8\n2,7\n2,9\n", "header=False"),
    ],
    ids=lambda value: str(value)[:15],
)
def test_bad_files_get_one_message(spark, tmp_path, name, text, message):
    if text is not None:
        (tmp_path / name).write_text(text, "latin-1")
    with pytest.raises(itemsift.InputError, match=message):
        itemsift.read(tmp_path / name, id="order", item="item", spark=spark)


def test_a_refusal_on_an_executor_is_an_input_error(spark):
    lines = spark.createDataFrame([(1, "tea", "north"), (1, "milk", "south")], ["id", "item", "at"])
    with pytest.raises(itemsift.InputError, match=r"^The column 'at' has several values"):
        itemsift.mine(itemsift.read(lines, id="id", item="item"), given="at")


def test_limits(spark, monkeypatch):
    monkeypatch.setattr(values, "MOST_VALUES", 50)
    monkeypatch.setattr(reading, "MOST_RECORDS", 99)
    table = spark.range(100).select((sql.col("id") / 7).alias("amount"))
    with pytest.raises(itemsift.InputError, match="'amount' has more than 50 different values"):
        itemsift.read(table, layout="table")
    with pytest.raises(itemsift.InputError, match="more than 99 records"):
        itemsift.read(table, bins={"amount": [5]})


def run_python(code, **variables):
    arguments = [sys.executable, "-c", f"import os, sys; os.environ.update({variables}); {code}"]
    return subprocess.run(arguments, capture_output=True, text=True)


COMMAND = "from itemsift.cli import main; sys.exit(main(['mine', 'a.csv', '--spark', 'local']))"


def test_a_missing_pyspark_or_java_is_named():
    done = run_python("sys.modules['pyspark'] = None; " + COMMAND)
    assert done.returncode == 2 and "pip install 'itemsift[spark]'" in done.stderr
    done = run_python(COMMAND, PATH="", JAVA_HOME="")
    assert done.returncode == 2 and "needs Java 17" in done.stderr


def test_local_mining_never_imports_pyspark():
    code = "import itemsift; itemsift.mine([[1, 2], [3]] * 30); sys.exit('pyspark' in sys.modules)"
    assert run_python(code).returncode == 0


def test_a_survey_is_read_as_it_is_locally(spark, tmp_path):
    path = tmp_path / "survey.csv"
    uses = ["R;SQL", "Go", "", "Go;R;SQL", "SQL", "Go;C", "C;R;SQL"]
    rows = (
        f"{3 * i}.0,{uses[i % 7]},{50 + i % 23 if i % 50 else 9999},{i % 2},{i % 3 % 2},{i % 5 + 1}"
        for i in range(300)
    )
    path.write_text("\n".join(["SEQN,uses,height,gout,flu,PWGTP", *rows]))
    data, local = itemsift.read(path, spark=spark), itemsift.read(path)
    assert {"uses=Go", "height=9999"} < {*data.items} and data.warnings == local.warnings
    assert dict(zip(data.labels, data.counts)) == dict(zip(local.labels, local.counts))  # noqa: B905
    assert data.columns.n_unknown.tolist() == [43, 0, 0, 0]
    design = {"given": "height", "weight": "PWGTP", "exclude": "uses"}
    assert itemsift.mine(path, spark=spark, **design).data.items == ["flu", "gout"]
    with pytest.raises(itemsift.InputError, match="Spark does not take frequency="):
        itemsift.read(path, spark=spark, frequency="PWGTP")
    with pytest.raises(itemsift.InputError, match="Spark does not read SPSS"):
        itemsift.read(tmp_path / "a.sav", spark=spark)
