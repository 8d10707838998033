"""The DataFrame that the user means, and a session to read a path with."""

from __future__ import annotations

import os
import shutil
import sys
from functools import reduce
from operator import and_
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException, PySparkRuntimeError
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.options import ReadConfig
from itemsift.spark.jobs import run_jobs

_NEEDS_JAVA = "Spark needs Java 17 or later. Install it, as with `apt install default-jre-headless`"
_ON_THIS_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
_TEXT_ENDINGS = {".csv", ".tsv", ".txt"}


def as_frame(source: Any, spark: Any, context: ReadContext) -> DataFrame:
    if isinstance(source, str | os.PathLike) and source != "-":
        context.from_file = True
        session = spark if isinstance(spark, SparkSession) else start(str(spark))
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


def _classic(session: SparkSession) -> SparkSession:
    if ".connect." in type(session).__module__:
        raise InputError("Spark Connect cannot cache packed records. Use a classic Spark session.")
    return session


def _load(session: SparkSession, path: str, context: ReadContext) -> DataFrame:
    endings = {"." + ending for ending in os.path.basename(path.rstrip("/")).lower().split(".")[1:]}
    options = context.options
    is_csv = endings & _TEXT_ENDINGS or options.sep is not None
    try:
        if not is_csv:
            options.header = True
            return session.read.parquet(path)
        frame = session.read.option("columnPruning", False).csv(  # or stray cells go unnoticed
            path,
            sep=options.sep or ("\t" if ".tsv" in endings else ","),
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
    if options.sep is None and len(names) == 1 and set(names[0]) & set(";\t|"):
        raise InputError(f"{path} has no commas between its cells. Pass sep= with what it has.")
    return _rows_of_data(frame, options)


def _rows_of_data(frame: DataFrame, options: ReadConfig) -> DataFrame:
    """Without blank rows and repeats of the header."""
    names = frame.columns
    numbered = [f"column{place + 1}" for place in range(len(names))]
    is_header = reduce(
        and_, (sql.col(a).eqNullSafe(b) for a, b in zip(numbered, names, strict=True))
    )
    rows = frame.toDF(*numbered).filter(~is_header)
    rows = rows if options.keep_empty else rows.dropna("all")
    return rows if options.header is False else rows.toDF(*names)


def _cause(error: Exception) -> str:
    in_java = getattr(error, "java_exception", None)
    return str(in_java.getMessage() if in_java else error).partition("\n")[0].split(" SQLSTATE")[0]
