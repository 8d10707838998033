"""Weka's ARFF files, dense or sparse."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.layouts.sheets import read_sheet
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.reading.sources.files import File

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*?)\s*,")


class _Attribute(NamedTuple):
    name: str
    default: str  # of a cell that a sparse row leaves out
    rows: list[int]
    cells: list[str]


@dataclass(kw_only=True)
class _ArffSheet(Sheet):
    attributes: Sequence[_Attribute]
    n_rows: int

    def _column(self, attribute: _Attribute) -> CodedColumn:
        spellings = CodedColumn.of(pl.Series([attribute.default, *attribute.cells]))
        values = CodedColumn.of(
            pl.Series([_unquoted(cell) for cell in spellings.values], dtype=pl.String)
        )
        column = spellings.through(values)
        codes = np.full(self.n_rows, column.codes[0])
        codes[attribute.rows] = column.codes[1:]
        return CodedColumn(column.values, codes)

    def _sample(self, n_rows: int) -> list[Sequence[str]]:
        return [
            CodedColumn(values, codes[:n_rows]).by_row(values.to_numpy(), "").tolist()
            for values, codes in map(self._column, self.attributes)
        ]

    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]:
        yield [self._column(self.attributes[column]) for column in columns]


def read_arff(file: File, context: ReadContext) -> Transactions:
    lines = (line.strip() for piece in file.pieces() for line in piece.decode().split("\n"))
    lines = (line for line in lines if line and not line.startswith("%"))
    attributes, nominal = [], []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if declared := _ATTRIBUTE.match(line):
            name, kind = _unquoted(declared[1]), declared[2]
            nominal += [name] if kind.startswith("{") else []
            default = _cells(kind.strip("{} "))[0] if kind.startswith("{") else "0"
            attributes.append(_Attribute(name, default, [], []))
    n_rows = 0
    for n_rows, line in enumerate(lines, 1):
        try:
            for place, cell in _row(line, len(attributes)):
                attributes[place].rows.append(n_rows - 1)
                attributes[place].cells.append(cell)
        except (ValueError, IndexError):
            cause = f"does not fit the {len(attributes)} attributes: {line[:120]}"
            raise InputError(f"Row {n_rows} of {file.name} {cause}") from None
    names = [attribute.name for attribute in attributes]
    sheet = _ArffSheet(names=names, textual=True, attributes=attributes, n_rows=n_rows)
    sheet.categorical = frozenset(nominal)
    return read_sheet(sheet, context)


def _row(line: str, width: int) -> list[tuple[int, str]]:
    if not line.startswith("{"):
        return list(zip(range(width), _cells(line), strict=True))
    entries = (entry.split(None, 1) for entry in _cells(line.strip("{}")) if entry)
    return [(int(place), cell) for place, cell in entries]


def _cells(line: str) -> list[str]:
    return _CELL.findall(line.removesuffix(",") + ",")


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if re.fullmatch(_QUOTED, cell) else cell
