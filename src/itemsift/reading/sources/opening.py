"""What kind of thing a source is. Libraries are imported only for the sources that need them."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.options import ReadConfig
from itemsift.reading.plan import Dialect
from itemsift.reading.sources.delimited import Delimited
from itemsift.reading.sources.files import File
from itemsift.runtime.forks import require_polars
lazy from itemsift.reading.sources.arff import open_arff
lazy from itemsift.reading.sources.formats import open_json, open_parquet
lazy from itemsift.reading.sources.frames import sheet_of_frame, sheet_of_rows
lazy from itemsift.reading.sources.statistical import open_statistical
lazy from itemsift.reading.sources.workbook import open_workbook

_FRAME_LIBRARIES = "pandas", "polars", "pyarrow"
_SCALAR = rb"-?\d[\d.eE+-]*|null|true|false|NaN|-?Infinity"
_JSON = re.compile(
    rb'(?://.*\n)*\s*(?:\{\s*"|\[\s*(?:[\[{"\x27\]]|(?:%s)\s*(?:,|\]\s*\n\s*\[)))' % _SCALAR
)
_MARKUP = re.compile(rb"\s*<(?:\?xml|!doctype|html|table|meta)\b", re.IGNORECASE)
_ARFF = re.compile(rb"(?:\s*%.*\n)*+\s*@relation\b", re.IGNORECASE)


def open_source(source: Any, context: ReadContext) -> Any:
    """A Grid of text, a Sheet of named columns, a matrix of flags, or a list or dict of baskets."""
    options = context.options
    if is_file(source):
        context.from_file = True
        return open_file(File.of(source, options.encoding), context)
    library = type(source).__module__.partition(".")[0]
    if library == "scipy" or _is_flag_matrix(source, options):
        return source
    is_frame = hasattr(type(source), "__arrow_c_stream__") or library in _FRAME_LIBRARIES
    if is_frame or (isinstance(source, np.ndarray) and (source.ndim != 1 or source.dtype.names)):
        require_polars()
        return sheet_of_frame(source, context)
    if isinstance(source, bytes | bytearray) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise InputError(f"Cannot read a {kind}. Pass a file name, a frame or a list of baskets.")
    rows = source if type(source) is list or isinstance(source, Mapping) else list(source)
    has_fields = type(rows) is list and rows and type(rows[0]) is dict and not options.layout
    if has_fields or options.implied_layout not in (None, "baskets") or options.named_columns:
        return sheet_of_rows(rows, context)
    return rows


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) or hasattr(type(source), "readline")


def is_json(file: File) -> bool:
    return not file.binary_kind and bool(_JSON.match(file.start))


def open_file(file: File, context: ReadContext) -> Any:
    context.file_name = os.path.basename(file.name)
    if file.binary_kind or file.ending == "por":  # SPSS's portable files are text
        return _open_binary(file, context)
    if not context.options.encoding and not str(file.start and file.encoding).startswith("utf"):
        example = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", file.start.decode())
        context.warn(
            f"Decoded as {file.encoding}, as in {example and example[0]!r}; "
            "pass encoding= if that is wrong."
        )
    if file.start.startswith(b"```"):
        raise InputError(f"{file.name} is wrapped in a Markdown code fence. Delete the ``` lines.")
    if _MARKUP.match(file.start):
        raise InputError(f"{file.name} holds HTML or XML. Save it as CSV or as .xlsx.")
    if _ARFF.match(file.start):
        return open_arff(file, context)
    if is_json(file) and context.options.sep is None and not context.options.skip_rows:
        return open_json(file, context)
    return Delimited(name=file.name, file=file, dialect=Dialect(encoding=file.encoding))


def _open_binary(file: File, context: ReadContext) -> Any:
    """Each library knows its own formats."""
    require_polars()
    if (kind := str(file.binary_kind)).endswith("parquet"):
        return open_parquet(file)
    if sheet := open_workbook(file, context) or open_statistical(file, context):
        return sheet
    if "spreadsheet" in kind or file.ending.startswith(("xls", "ods")):
        raise InputError(
            f"Cannot open the workbook {file.name}. It is damaged, has a password, or has a stray "
            "cell so far out that a sheet is over the limit."
        )
    if kind == "application/zip":
        raise InputError(f"{file.name} holds several files, or none. Unpack it and name one.")
    if kind.startswith("text"):
        raise file.not_text()
    kind = kind.replace("application/octet-stream", file.ending or "of no known kind")
    raise InputError(
        f"{file.name} is a binary file ({kind}), which itemsift does not read. "
        "Save it as CSV, Parquet or an Excel workbook."
    )


def _is_flag_matrix(source: Any, options: ReadConfig) -> bool:
    if not isinstance(source, np.ndarray) or source.dtype.kind not in "biu" or options.id:
        return False
    if options.frequency is not None:
        return False
    if options.implied_layout is None:
        return source.size > 0 and source.min() >= 0 and source.max() <= 1
    return options.layout == "onehot"
