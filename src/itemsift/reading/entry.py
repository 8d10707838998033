"""The way in: decides what a source is, and hands it to its reader."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from importlib import import_module
from operator import length_hint
from typing import Any, Unpack, overload

import numpy as np

from itemsift.data.dataset import Dataset
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.files import File
from itemsift.reading.items import AnyDataset, dropping, pick, reconcile_spellings, spelled_like
from itemsift.reading.job import Job
from itemsift.reading.lists import read_lists
from itemsift.reading.matrices import read_matrix
from itemsift.reading.options import Options, ReadOptions, check_size, unpacked
from itemsift.reading.text_files import read_text
from itemsift.text import note, plural

_FOR_ANY = "like", "threads"
_FRAME_LIBRARIES = "pandas", "polars", "pyarrow"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_JSON = re.compile(rb'(?://.*\n)*\s*(?:\{\s*"|\[\s*(?:[\[{"\x27\]]|-?\d+\s*(?:,|\]\s*\n\s*\[)))')
_ARFF = re.compile(rb"(?:\s*%.*\n)*\s*@relation\b", re.IGNORECASE)


@overload
def read(source: AnyDataset, **options: Unpack[ReadOptions]) -> AnyDataset: ...  # type: ignore[overload-overlap]
@overload
def read(source: object, **options: Unpack[ReadOptions]) -> Transactions: ...
def read(source: object, **options: Unpack[ReadOptions]) -> Dataset:
    """Records of items from a file, a data frame, an array, or a list or dict of baskets.

    Args:
        source: A path (`-` is standard input) or open file of CSV or other delimited text,
            which may be compressed, Excel, Parquet, JSON Lines or ARFF; a pandas, Polars,
            PyArrow, DuckDB or PySpark object; a NumPy or SciPy matrix; or baskets of objects.
        layout: `baskets` (a record a line), `long` (an item a row), `onehot` (a column an item)
            or `table` (a column an attribute). None decides from the content, and says so.
        id: The column or columns that identify a record.
        item: In long data, the column of items.
        split: The text between the items of a list in one cell.
        quantity: In long data, a column of amounts; lines at or below zero are dropped.
        columns: The only columns to take items from.
        exclude: Columns or items to leave out.
        missing: What a blank cell of a table means: `unknown`, `absent` or an `item` itself.
        na_values: More cells that count as blank.
        bins: For a table's numbers: a number of bins, a list of edges or `log`; or a dict of
            these by column, where None keeps a column's values as they are.
        merge_case: Merge items that differ only in case.
        keep_empty: Count a file's blank lines as records.
        sep: The character between cells.
        header: Whether a row names the columns.
        encoding: Needed for text that is not UTF-8, UTF-16 or Windows-1252.
        decimal: `.` or `,`, where the numbers themselves leave it open.
        sheet: A workbook's sheet, by name or position from 0.
        names: The column names of an array or a sparse matrix.
        like: A data set that was read before, whose options, bins and spellings to follow.
        spark: A Spark master or session, to read a Parquet or CSV path there and leave it there.
        threads: The most threads to cut basket text with.

    >>> read([["bread", "milk"], ["milk"]]).count(["milk"])
    2
    """
    job = Job(Options.checked(options))
    if isinstance(source, Dataset):
        if given := [name for name, value in options.items() if value and name not in _FOR_ANY]:
            raise InputError(f"This data has been read already, so {given[0]}= cannot apply.")
        return source
    if options.get("spark") is not None or type(source).__module__.startswith("pyspark."):
        # By name, as the engine is a later layer and an optional extra.
        data: Dataset = import_module("itemsift.spark").read(source, options.get("spark"), job)
        return _finished(data, job)
    return _finished(_read_source(source, job), job)


def read_with(data: Any, options: dict[str, Any]) -> Dataset:
    """Read `data` with the reading options among a miner's, and remove those from `options`."""
    names = options.keys() & ReadOptions.__annotations__.keys() - {"threads"}
    reading = {name: options.pop(name) for name in names}
    return as_dataset(data, threads=options.get("threads"), **reading)


def as_dataset(data: Any, **options: Any) -> Dataset:
    """What a miner was given as `data`, read unless it has been already."""
    dataset: Dataset = read(data, **options)
    return dataset


def _read_source(source: Any, job: Job) -> Transactions:
    if isinstance(source, str | os.PathLike) or hasattr(type(source), "readline"):
        job.from_file = True
        return _read_file(File.of(source, job.options.encoding), job)
    library = type(source).__module__.partition(".")[0]
    if library == "scipy" or _is_flag_matrix(source, job.options):
        return read_matrix(source, job)
    is_frame = hasattr(type(source), "__arrow_c_stream__") or library in _FRAME_LIBRARIES
    if is_frame or (isinstance(source, np.ndarray) and (source.ndim != 1 or source.dtype.names)):
        from itemsift.reading.frames import read_frame

        return read_frame(source, job)
    if isinstance(source, bytes | bytearray) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise InputError(f"Cannot read a {kind}. Pass a file name, a frame or a list of baskets.")
    return _read_objects(source, job)


def _read_objects(source: Iterable[Any], job: Job) -> Transactions:
    is_dict = isinstance(source, Mapping)
    rows = source.values() if isinstance(source, Mapping) else source
    rows = rows if type(rows) is list else list(rows)
    options = job.options
    has_fields = not is_dict and rows and type(rows[0]) is dict and not options.layout
    if has_fields or options.implied_layout not in (None, "baskets") or options.named_columns:
        from itemsift.reading.frames import read_rows

        return read_rows(source if isinstance(source, Mapping) else rows, job)
    data = read_lists(rows, job)
    is_binary = data.n_items == 2 and set(data.labels) == {0, 1}
    if is_binary and not options.layout and length_hint(rows[0]) > 2:
        job.doubt("Took 0 and 1 as items. If the rows are one-hot, pass layout='onehot'.")
    data.ids = partial(pick, list(source)) if is_dict else None
    return data


def _read_file(file: File, job: Job) -> Transactions:
    if file.starts_with(b"PAR1\x15"):
        kind = "parquet"
    elif file.starts_with(b"\xd0\xcf\x11\xe0") or _WORKBOOK_PARTS.intersection(file.members):
        kind = "excel"
    elif file.head.startswith(b"```"):
        raise InputError(f"{file.name} is wrapped in a Markdown code fence. Delete the ``` lines.")
    elif _ARFF.match(file.head):
        from itemsift.reading.arff import read_arff

        return read_arff(file, job)
    elif _JSON.match(file.head) and job.options.sep is None:
        kind = "json"
    else:
        return read_text(file, job)
    from itemsift.reading.formats import READERS

    return READERS[kind](file, job)


def _is_flag_matrix(source: Any, options: Options) -> bool:
    if not isinstance(source, np.ndarray) or source.dtype.kind not in "biu" or options.id:
        return False
    if options.implied_layout is None:
        return source.size > 0 and source.min() >= 0 and source.max() <= 1
    return options.layout == "onehot"


def _finished(data: AnyDataset, job: Job) -> AnyDataset:
    if isinstance(data, Transactions):
        check_size(data.n_records, data.n_items)
    if not data.n_records:
        raise InputError(" ".join(["The data has no records.", *job.notes]))
    if job.options.like:
        data = spelled_like(data, job.options.like)
    data = dropping(data, job.options.na_values, job, "marked as missing")
    data = reconcile_spellings(_without_excluded(data, job), job)
    shape = f"{plural(data.n_records, 'record')} and {plural(data.n_items, 'item')}"
    data.summary = "\n".join([f"Read {shape} from {data.summary}.", *job.notes])
    data.reading = {"like": job.precedent(data.labels)}
    if job.guessed or job.has_doubts:
        note(data.summary)
    return data


def _without_excluded(data: AnyDataset, job: Job) -> AnyDataset:
    items = [str(name).strip() if job.from_file else name for name in job.options.exclude]
    items = list(unpacked(items, lambda name: name in data.code_of))
    job.options.exclude = tuple(items)
    if not job.options.like:
        data.encode(items)  # refuses an unknown one, and suggests another
    if items and job.options.merge_case:
        folded = {str(item).casefold() for item in items}
        items = [label for label in data.labels if str(label).casefold() in folded]
    return dropping(data, items, job, "as asked")
