"""Parquet and JSON files."""

import json
import re
from typing import Any

import polars as pl

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.sheet import Sheet
from itemsift.reading.sources.files import File, stream_of
from itemsift.reading.sources.frames import PolarsSheet, polars_errors, sheet_of_rows

_SPACE = re.compile(r"\s*")
_CONSTANTS = {"Infinity": "inf", "-Infinity": "-inf", "NaN": None}


def open_parquet(file: File) -> Sheet:
    """pandas notes in the file which columns are its index, and which hold categories."""
    source, what = file.unpacked(), f"{file.name} as Parquet"
    with polars_errors(what):
        sheet = PolarsSheet.of(pl.scan_parquet(source, glob=False), what)
        with stream_of(source) as stream:
            notes = json.loads(pl.read_parquet_metadata(stream).get("pandas", "{}"))
    sheet.textual = True
    sheet.index = [
        place for place, x in enumerate(sheet.names) if x in notes.get("index_columns", ())
    ]
    sheet.names = [re.sub(r"^__index_level_\d+__$", "", str(name)) for name in sheet.names]
    columns = notes.get("columns", ())
    sheet.categorical |= {x["field_name"] for x in columns if x["pandas_type"] == "categorical"}
    return sheet


def open_json(file: File, context: ReadContext) -> Sheet | list[Any]:
    """JSON Lines, or one JSON list or object. A row is a list of items or an object of cells."""
    rows = parse_json(file)
    if isinstance(rows, dict) and len(rows) == 1 and _is_nested(*rows.values()):
        (rows,) = rows.values()  # as in {"baskets": [...]}
    if isinstance(rows, dict) and any(map(_is_nested, rows.values())):
        raise InputError(
            f"Cannot tell what the records of {file.name} are. Save it as a list of them, "
            "as pandas does with orient='records'."
        )
    if isinstance(rows, dict) and all(isinstance(basket, list) for basket in rows.values()):
        return sheet_of_rows({"id": list(rows), "items": list(rows.values())}, context)
    if not all(isinstance(row, list | dict) for row in rows):
        rows = [rows]
    if context.options.implied_layout in (None, "baskets") and not (rows and type(rows[0]) is dict):
        return [_stripped(row) for row in rows]
    return sheet_of_rows(rows, context)


def parse_json(file: File) -> Any:
    """One document, or a list of several. Numbers stay as they were typed."""
    text, documents, end = b"".join(file.pieces()).decode().rstrip(), [], 0
    decode = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=_CONSTANTS.get
    ).raw_decode
    try:
        while end < len(text):
            document, end = decode(text, _SPACE.match(text, end).end())  # type: ignore[union-attr]
            documents.append(document)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{file.name} is not valid JSON: {error}.") from None
    return documents if len(documents) > 1 else documents[0]


def _is_nested(value: Any) -> bool:
    """Whether this is more than a cell or a list of items."""
    if isinstance(value, list):
        return any(isinstance(part, list | dict) for part in value[:1])
    return isinstance(value, dict)


def _stripped(row: Any) -> Any:
    return [x.strip() if isinstance(x, str) else x for x in row] if type(row) is list else row
