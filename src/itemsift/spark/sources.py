"""The DataFrame that the user means, and a session to read a path with."""

import os
import re
import shutil
import sys
from functools import reduce
from operator import and_
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException, PySparkRuntimeError
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from itemsift.errors import InputError, shown
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import FOOTNOTE, TOTAL
from itemsift.reading.sniff.baskets import numbered_names
from itemsift.reading.sniff.rows import note_empty_records
from itemsift.reading.thresholds import HEADING_ROWS
from itemsift.spark.jobs import run_jobs
from itemsift.text import plural

_NEEDS_JAVA = "Spark needs Java 17 or later. Install it, as with `apt install default-jre-headless`"
_NO_CONNECT = "Spark Connect cannot cache packed records. Use a classic Spark session."
_ON_THIS_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
_TEXT_ENDINGS = {".csv", ".tsv", ".txt"}


def as_frame(source: Any, spark: Any, context: ReadContext) -> DataFrame:
    options = context.options
    if (
        options.skip_rows
        or options.skip_footer
        or options.comment
        or (options.header_rows or 1) > 1
    ):
        raise InputError("Spark cannot skip lines. Filter its DataFrame, and pass that.")
    if options.frequency is not None or (context.like and context.like.frequency is not None):
        raise InputError(
            "Spark does not take frequency=. Read the counted rows on this machine, or repeat "
            "them in its DataFrame, with explode(array_repeat(...))."
        )
    if isinstance(source, str | os.PathLike) and source != "-":
        context.from_file, context.file_name = True, os.path.basename(str(source).rstrip("/"))
        session = start(spark) if isinstance(spark, str) else spark
        return run_jobs(
            _classic(session).sparkContext, lambda: _load(session, str(source), context)
        )
    frame = source.to_spark() if hasattr(type(source), "to_spark") else source
    if not isinstance(frame, DataFrame):
        kind = "standard input" if source == "-" else f"a {type(source).__name__}"
        raise InputError(f"Spark takes its own DataFrame or a Parquet or CSV path, not {kind}.")
    if frame.isStreaming:
        raise InputError("A stream has no end to count up to. Pass a batch DataFrame.")
    _classic(frame.sparkSession)
    return frame


def start(master: str) -> SparkSession:
    """The running session, or a quiet new one. A local one listens on the loopback address only."""
    if master.startswith("sc://"):
        raise InputError(_NO_CONNECT)
    if not shutil.which("java") and not os.environ.get("JAVA_HOME"):
        raise InputError(f"{_NEEDS_JAVA}.")
    settings: dict[str, Any] = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
    if master.startswith("local"):
        settings |= _ON_THIS_MACHINE
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.builder.appName("itemsift").master(master).config(map=settings)
    try:
        return SparkSession.getActiveSession() or builder.getOrCreate()
    except PySparkRuntimeError:
        raise InputError(f"Java did not start. {_NEEDS_JAVA}, and check JAVA_HOME.") from None
    except (Py4JJavaError, PySparkException) as error:
        raise InputError(f"Cannot start Spark on {master!r}: {_cause(error)}") from None


def _classic(session: object) -> SparkSession:
    if ".connect." in type(session).__module__:
        raise InputError(_NO_CONNECT)
    if not isinstance(session, SparkSession):
        raise InputError(f"spark must be a master's address or a session, not {shown(session)}.")
    return session


def _load(session: SparkSession, path: str, context: ReadContext) -> DataFrame:
    endings = {"." + ending for ending in os.path.basename(path.rstrip("/")).lower().split(".")[1:]}
    options = context.options
    if endings & {".sav", ".zsav", ".por", ".dta", ".xpt", ".sas7bdat"} and not endings & {
        ".parquet",
        *_TEXT_ENDINGS,
    }:
        raise InputError("Spark does not read SPSS, Stata or SAS files. Leave out spark=.")
    is_csv = endings & _TEXT_ENDINGS or options.sep is not None
    sep = options.sep or ("\t" if ".tsv" in endings else ",")
    is_wide = bool(re.match("(?i)utf.?(16|32)", options.encoding or ""))
    try:
        if not is_csv:
            options.header, options.header_rows = True, 1
            return session.read.parquet(path)
        frame = session.read.option("columnPruning", False).csv(  # or stray cells go unnoticed
            path,
            sep=sep,
            multiLine=is_wide,  # Spark finds the line ends of other text in its bytes
            header=options.header is not False,
            encoding=options.encoding,
            escape='"',
            enforceSchema=False,  # files whose headers differ are refused
            mode="FAILFAST",
        )
    except (Py4JJavaError, PySparkException) as error:
        how = "CSV" if is_csv else "Parquet (for CSV by another name, pass sep=)"
        raise InputError(f"Spark cannot read {path} as {how}: {_cause(error)}") from None
    names = frame.columns
    if "\0" in "".join(names):
        raise InputError(f"{path} seems to be UTF-16 text. Pass encoding='utf-16'.")
    if options.sep is None and len(names) == 1 and set(names[0]) & set(";\t|"):
        raise InputError(f"{path} has no commas between its cells. Pass sep= with what it has.")
    options.sep = sep
    return _rows_of_data(frame, context)


def _rows_of_data(frame: DataFrame, context: ReadContext) -> DataFrame:
    """Without empty rows and repeats of the header, unless they can be data as in `settle_rows`."""
    names, options = frame.columns, context.options
    rows = frame.toDF(*numbered_names(len(names)))
    columns = list(zip(map(sql.col, rows.columns), names, strict=True))
    is_header = reduce(and_, (column.eqNullSafe(name) for column, name in columns))
    is_empty = reduce(and_, (column.isNull() for column, _ in columns))
    label = rf"^(?:(?:{TOTAL.pattern})(?:\t\P{{L}}*)?|{FOOTNOTE.pattern})$"
    is_footer = sql.concat_ws("\t", *rows.columns).rlike(label) & ~is_header
    counts = map(sql.count_if, (is_header, is_empty, is_footer))
    n_headers, n_empty, n_footers = rows.agg(*counts).collect()[0]
    if n_footers and options.skip_footer is None:
        found = f"{plural(n_footers, 'row')} labelled as totals or notes"
        if n_footers <= HEADING_ROWS * len(frame.inputFiles()):
            raise InputError(
                f"The data has {found}, which Spark cannot skip. Remove them, or pass "
                "skip_footer=0 if they are records."
            )
        context.warn(f"Took {found} as records.")
    if n_headers or n_empty:
        tests = [
            (
                (sql.count_if(x == name) > 0) | (sql.count(x) == 0),
                (sql.count_if(x.isNull()) > 0) | sql.min(x).eqNullSafe(sql.max(x)),
            )
            for x, name in columns
        ]
        wanted = (reduce(and_, own) for own in zip(*tests, strict=True))
        keep_headers, keep_empty = rows.filter(~is_header & ~is_empty).agg(*wanted).collect()[0]
        if not keep_headers:
            rows = rows.filter(~is_header)
            context.dropped(n_headers, "repeated header row")
        if not (keep_empty if options.keep_empty is None else options.keep_empty):
            rows = rows.filter(~is_empty)
            context.dropped(n_empty, "empty row")
        elif options.keep_empty is None:
            note_empty_records(n_empty, context)
    return rows if options.header is False else rows.toDF(*names)


def _cause(error: Exception) -> str:
    in_java = getattr(error, "java_exception", None)
    return str(in_java.getMessage() if in_java else error).partition("\n")[0].split(" SQLSTATE")[0]
