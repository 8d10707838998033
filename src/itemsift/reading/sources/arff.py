"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.reading.sources.files import File

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*,")  # for writers that do not quote spaces
_WEIGHT = re.compile(r"[\s,}]\{\s*[\d.eE+-]+\s*\}$")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}


def open_arff(file: File, _: ReadContext) -> Sheet:
    text = (line for piece in file.pieces() for line in piece.decode().split("\n"))
    lines = filter(None, ((_COMMENT.sub(r"\1", x) if "%" in x else x).strip() for x in text))
    names, nominal, defaults = [], [], []  # a default is for a cell that a sparse row leaves out
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if declared := _ATTRIBUTE.match(line):
            names.append(_unquoted(declared[1]))
            nominal += names[-1:] if declared[2].startswith("{") else []
            values = _CELL.findall(declared[2].strip("{} ") + ",")
            defaults.append(values[0] if declared[2].startswith("{") else "0")
    rows: list[list[int]] = [[] for _ in names]
    cells: list[list[str]] = [[] for _ in names]
    n_rows = 0
    for n_rows, line in enumerate(lines, 1):
        if line.endswith("}") and _WEIGHT.search(line):
            raise InputError(
                f"Row {n_rows} of {file.name} ends with an instance weight, which itemsift does "
                "not read. Save the weights as an attribute, and pass that as weight=."
            )
        try:
            for place, cell in _row(line, len(names)):
                rows[place].append(n_rows - 1)
                cells[place].append(cell)
        except ValueError, IndexError:
            cause = f"does not fit the {len(names)} attributes: {line[:120]}"
            raise InputError(f"Row {n_rows} of {file.name} {cause}") from None
    return _ArffSheet(
        names=names,
        textual=True,
        decimal=".",
        categorical=frozenset(nominal),
        declared_missing=dict.fromkeys(nominal, ("?",)),
        attributes=list(zip(defaults, rows, cells, strict=True)),
        n_rows=n_rows,
    )


@dataclass(kw_only=True)
class _ArffSheet(Sheet):
    attributes: Sequence[tuple[str, list[int], list[str]]]  # the default; other rows and cells
    n_rows: int

    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]:
        yield [self._column(*self.attributes[column]) for column in columns]

    def _column(self, default: str, rows: list[int], cells: list[str]) -> CodedColumn:
        written = pl.Series([default, *cells])
        column = CodedColumn.of(written, lambda values: pl.Series(list(map(_unquoted, values))))
        codes = np.full(self.n_rows, column.codes[0])
        codes[rows] = column.codes[1:]
        return CodedColumn(column.values, codes).compact()


def _row(line: str, width: int) -> Iterable[tuple[int, str]]:
    if line.startswith("{"):
        tokens = _TOKEN.findall(line.strip("{}"))
        return zip(map(int, tokens[::2]), tokens[1::2], strict=True)
    tokens = _TOKEN.findall(line)
    cells = tokens if len(tokens) == width else _CELL.findall(line.removesuffix(",") + ",")
    return zip(range(width), cells, strict=True)


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
