"""The columns of delimited text or a worksheet, and the rows in them that may not be data."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache, partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from itemsift.arrays import Bytes, Flags, Int32s, Ints
from itemsift.errors import InputError
from itemsift.reading.kernels.quotes import HIDDEN_NEWLINE, HIDDEN_SEPARATOR
from itemsift.reading.kernels.text_scan import count_cells
from itemsift.reading.sheet import CodedColumn, Sheet, Tidy
from itemsift.reading.sources.delimited import Cells, Delimited, Grid
from itemsift.text import plural

_TAIL_ROWS, _TAIL_BYTES = 1000, 1 << 18


class RowKind(IntEnum):
    ORDINARY = 0
    BLANK = 1  # an empty line
    EMPTY = 2  # a full row of empty cells
    RULED = 3
    HEADING = 4  # the same as the header, or as a line above the data
    SUBTOTAL = 5


class _Piece(NamedTuple):
    cells: pl.DataFrame
    widths: Int32s  # by row, the number of its cells
    lines: Callable[[], pl.Series]
    last_lines: Sequence[str]
    tidy: Tidy | None = None  # restores what quotes held


@dataclass(kw_only=True)
class Worksheet(Grid):
    cells: Sequence[Sequence[object]]  # by row; they become text only when they are wanted
    spelled: Callable[[Any], str]

    def rows(self, limit: int | None) -> list[Cells]:
        rows = (list(map(self.spelled, row)) for row in self.cells[self.start :][:limit])
        return [row if any(row) else [] for row in rows]


@dataclass(kw_only=True)
class TextSheet(Sheet):
    """Its first load also finds `kinds` and `tail`."""

    grid: Grid  # which starts at the data
    headings: Sequence[Cells]
    kinds: Bytes | None = None  # by row, its RowKind
    tail: Sequence[str] = ()  # the last lines

    def keep(self, rows: Flags) -> None:
        super().keep(rows)
        self.kinds, self.tail = np.zeros(0, np.uint8), ()

    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]:
        is_first, kinds = self.kinds is None, []
        for piece in self._pieces([0, *columns] if is_first else columns):
            coded = CodedColumn.of_each([piece.cells[str(x)] for x in columns], piece.tidy)
            if is_first:
                kinds.append(self._kinds(piece, coded[columns.index(0)] if 0 in columns else None))
            yield coded
        if is_first and kinds:
            self.kinds = np.concatenate(kinds)

    def lines(self, rows: Ints) -> Ints:
        if self.times is not None:
            rows = self.times.cumsum().searchsorted(rows, "right")
        return self.grid.row_lines(rows if self.kept is None else np.flatnonzero(self.kept)[rows])

    def cells(self, line: str) -> Cells:
        return [cell.strip() for cell in line.split(self.sep)]

    @property
    def sep(self) -> str:
        return "\t" if self.grid.sep == " " else self.grid.sep

    def _pieces(self, columns: Sequence[int]) -> Iterator[_Piece]:
        grid, sep, width = self.grid, self.sep, len(self.names)
        if isinstance(grid, Worksheet):
            rows, spelled = grid.cells[grid.start :], lru_cache(None, typed=True)(grid.spelled)

            def lines(rows: Sequence[Sequence[object]] = rows) -> list[str]:
                return [sep.join(map(spelled, row)) for row in rows]

            texts = {str(x): list(map(spelled, map(itemgetter(x), rows))) for x in columns}
            widths = np.full(len(rows), len(rows[0]), np.int32)
            yield _Piece(
                pl.DataFrame(texts),
                widths,
                cache(lambda: pl.Series(lines())),
                lines(rows[-_TAIL_ROWS:]),
            )
            return
        assert isinstance(grid, Delimited)
        hidden = grid.hidden
        for text in grid.pieces():
            if grid.sep == " ":
                text = re.sub(rb"[ \t]+", b"\t", re.sub(rb"(?m)^[ \t]+|[ \t]+\r?$", b"", text))
            cells = _parsed(text, sep, width, columns)
            widths = np.empty(len(cells), np.int32)
            count_cells(np.frombuffer(text, np.uint8), ord(sep), widths)
            last = text[-_TAIL_BYTES:].decode(errors="ignore").split("\n")
            last = last[len(text) > _TAIL_BYTES :][-_TAIL_ROWS - 1 : -1]
            has_hidden = HIDDEN_SEPARATOR in text or HIDDEN_NEWLINE in text
            tidy = (lambda x: x.str.replace_many(hidden, leftmost=True)) if has_hidden else None
            yield _Piece(cells, widths, cache(partial(_lines, text)), last, tidy)

    def _kinds(self, piece: _Piece, first: CodedColumn | None) -> Bytes:
        """Only where the first column is odd are whole lines looked at."""
        sep, width = self.sep, len(self.names)
        if piece.widths.max(initial=0) > width:
            long = piece.lines().filter(piece.widths > width).str.strip_chars_end(" \r" + sep)
            for line in long.filter(long.str.count_matches(sep, literal=True) >= width).head(1):
                raise InputError(
                    f"{self.grid.name} has {plural(width, 'column')}, but this line has more "
                    f"cells (is a {self.grid.sep!r} not quoted?): {line[:120]}"
                )
        self.tail = piece.last_lines
        if first is None:
            cells = piece.cells["0"].fill_null("").str.strip_chars()
            first = CodedColumn(cells, np.arange(len(cells)))
        is_odd = first.values.is_in(["", *(row[0] for row in self.headings)])
        is_odd |= first.values.str.contains(r"^[-=_]{3}|(?i:total:?|^page \d+ of \d+)$")
        places = np.flatnonzero(first.by_row(is_odd.to_numpy(), True))
        kinds = np.zeros(len(piece.cells), np.uint8)
        if len(places):
            lines, gap = piece.lines().gather(places).fill_null(""), rf"\s\x{ord(sep):02x}"
            is_ruled = lines.str.contains(f"^[{gap}]*[-=_]{{3}}[-=_+{gap}]*$")
            kinds[places[is_ruled.to_numpy()]] = RowKind.RULED
            empty = places[lines.str.contains(f"^[{gap}]*$").to_numpy()]
            kinds[empty] = np.where(piece.widths[empty] < width, RowKind.BLANK, RowKind.EMPTY)
            label = lines.str.extract(rf"(?i)^(sub-?|[^\x{ord(sep):02x}]+ )total:?[^\pL]*$")
            is_group = label.str.strip_chars().is_in(first.values.implode())  # as in `North Total`
            is_subtotal = (is_group | ~label.str.ends_with(" ")).fill_null(False)
            kinds[places[is_subtotal.to_numpy()]] = RowKind.SUBTOTAL
            headings = [re.sub(f"[{gap}\x1f]", "", "".join(row)) for row in self.headings]
            is_heading = lines.str.replace_all(f"[{gap}\x1e\x1f]", "").is_in(headings)
            is_heading |= lines.str.contains(rf"(?i)^page \d+ of \d+[{gap}]*$")
            kinds[places[is_heading.to_numpy()]] = RowKind.HEADING
        return kinds


def _lines(text: bytes) -> pl.Series:
    return _parsed(text, "\0", 1, [0]).to_series()


def _parsed(text: bytes, sep: str, width: int, columns: Sequence[int]) -> pl.DataFrame:
    """These columns, named by position."""
    return pl.read_csv(
        sep.join(map(str, range(width))).encode() + b"\n" + text,
        columns=sorted(set(columns)),
        separator=sep,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
