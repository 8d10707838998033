"""Decides what a source on this machine is, and hands it to its reader."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from operator import length_hint
from typing import Any

import numpy as np

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.items import pick
from itemsift.reading.options import ReadConfig
from itemsift.reading.sources.files import File
from itemsift.reading.sources.lists import read_lists
from itemsift.reading.sources.matrices import read_matrix
from itemsift.reading.sources.text import read_text
from itemsift.runtime.forks import require_polars

_FRAME_LIBRARIES = "pandas", "polars", "pyarrow"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_JSON = re.compile(rb'(?://.*\n)*\s*(?:\{\s*"|\[\s*(?:[\[{"\x27\]]|-?\d+\s*(?:,|\]\s*\n\s*\[)))')
_ARFF = re.compile(rb"(?:\s*%.*\n)*\s*@relation\b", re.IGNORECASE)


def read_source(source: Any, context: ReadContext) -> Transactions:
    if isinstance(source, str | os.PathLike) or hasattr(type(source), "readline"):
        context.from_file = True
        file = File.of(source, context.options.encoding)
        data = _read_file(file, context)
        data.name = os.path.basename(file.name)
        return data
    library = type(source).__module__.partition(".")[0]
    if library == "scipy" or _is_flag_matrix(source, context.options):
        return read_matrix(source, context)
    is_frame = hasattr(type(source), "__arrow_c_stream__") or library in _FRAME_LIBRARIES
    if is_frame or (isinstance(source, np.ndarray) and (source.ndim != 1 or source.dtype.names)):
        from itemsift.reading.sources.frames import read_frame

        require_polars()
        return read_frame(source, context)
    if isinstance(source, bytes | bytearray) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise InputError(f"Cannot read a {kind}. Pass a file name, a frame or a list of baskets.")
    return _read_objects(source, context)


def _read_objects(source: Iterable[Any], context: ReadContext) -> Transactions:
    is_dict = isinstance(source, Mapping)
    rows = source.values() if isinstance(source, Mapping) else source
    rows = rows if type(rows) is list else list(rows)
    options = context.options
    has_fields = not is_dict and rows and type(rows[0]) is dict and not options.layout
    if has_fields or options.implied_layout not in (None, "baskets") or options.named_columns:
        from itemsift.reading.sources.frames import read_rows

        return read_rows(source if isinstance(source, Mapping) else rows, context)
    data = read_lists(rows, context)
    is_binary = data.n_items == 2 and set(data.labels) == {0, 1}
    if is_binary and not options.layout and length_hint(rows[0]) > 2:
        context.doubt("Took 0 and 1 as items. If the rows are one-hot, pass layout='onehot'.")
    data.ids = partial(pick, list(source)) if is_dict else None
    return data


def _read_file(file: File, context: ReadContext) -> Transactions:
    if file.starts_with(b"PAR1\x15"):
        kind = "parquet"
    elif file.starts_with(b"\xd0\xcf\x11\xe0") or _WORKBOOK_PARTS.intersection(file.members):
        kind = "excel"
    elif file.head.startswith(b"```"):
        raise InputError(f"{file.name} is wrapped in a Markdown code fence. Delete the ``` lines.")
    elif _ARFF.match(file.head):
        from itemsift.reading.sources.arff import read_arff

        return read_arff(file, context)
    elif _JSON.match(file.head) and context.options.sep is None:
        kind = "json"
    else:
        return read_text(file, context)
    from itemsift.reading.sources.formats import READERS

    require_polars()
    return READERS[kind](file, context)


def _is_flag_matrix(source: Any, options: ReadConfig) -> bool:
    if not isinstance(source, np.ndarray) or source.dtype.kind not in "biu" or options.id:
        return False
    if options.implied_layout is None:
        return source.size > 0 and source.min() >= 0 and source.max() <= 1
    return options.layout == "onehot"
