"""The columns of delimited text, read by Polars a piece at a time."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import polars as pl

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.reading.sniff.header import Cells, columns_of, extent
from itemsift.reading.sources.delimited import Delimited
from itemsift.text import plural

_RULE = r"^(?:\s*[-=_]{3,})*\s*$"  # also matches a blank
_FOOTER = re.compile(
    r"(?i)(?:grand )?totals?:?|sum|(?:source|note): .*|\(\d+ rows?(?: affected)?\)"
)


@dataclass(kw_only=True)
class CsvSheet(Sheet):
    text: Delimited
    header: Cells
    first_rows: Sequence[Cells]
    context: ReadContext
    _reported: bool = False

    @classmethod
    def of(
        cls, text: Delimited, header: Cells, rows: Sequence[Cells], context: ReadContext
    ) -> CsvSheet:
        rows = [row for row in rows if row != header and not re.match(_RULE, "".join(row))]
        if not rows:
            raise InputError(f"{text.file.name} has a header but no rows.")
        if header and all(extent(row) == len(row) == len(header) + 1 for row in rows):
            header = ["", *header]  # R writes no name above its row names
        made_up = [f"column{place + 1}" for place in range(max(map(len, rows)))]
        names = list(header) or made_up
        return cls(
            names=names,
            named=bool(header),
            textual=True,
            decimal="," if text.sep == ";" else None,
            text=text,
            header=header,
            first_rows=rows[:-1] if len(rows) > 2 and _FOOTER.fullmatch(rows[-1][0]) else rows,
            context=context,
        )

    def _sample(self, n_rows: int) -> Sequence[Sequence[str]]:
        rows = self.first_rows[:n_rows]
        blank = [("",) * len(rows)] * len(self.names)
        return (columns_of(rows) + blank)[: len(self.names)]

    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]:
        n_dropped = 0
        for piece, following in pairwise(chain(self.text.pieces(), [None])):
            assert piece is not None
            rows = self._parsed(piece, {0, *columns})
            if self._may_hold_junk(rows.to_series(0)):
                frame = self._parsed(piece, range(len(self.names)))
                rows = self._rows_of_data(frame)
                n_dropped += len(frame) - len(rows)
                if following is None and _ends_with_footer(rows):
                    rows = rows[:-1]
                    self._report("Skipped the totals or footnote in the last row.")
            yield [self._restored(CodedColumn.of(rows[str(column)])) for column in columns]
        if n_dropped:
            self._report(f"Skipped {plural(n_dropped, 'row')} with no data.")
        self._reported = True

    def _report(self, message: str) -> None:
        if not self._reported:
            self.context.notes.append(message)

    def _parsed(self, piece: bytes, columns: Collection[int]) -> pl.DataFrame:
        """These columns, named by position. One more is read, to catch rows that are too long."""
        sep, width = self.text.sep, len(self.names)
        if sep == " ":
            piece = re.sub(rb"(?m)^[ \t]+|[ \t]+(?= |\r?$)", b"", piece.replace(b"\t", b" "))
        try:
            frame = pl.read_csv(
                sep.join(map(str, range(width + 1))).encode() + b"\n" + piece,
                columns=sorted({*columns, width}),
                separator=sep,
                quote_char=None,
                infer_schema=False,
            )
        except pl.exceptions.ComputeError:
            frame = None
        if frame is not None and not frame[str(width)].drop_nulls().str.contains(r"\S").any():
            return frame.drop(str(width))
        rows = (line.split(sep) for line in piece.decode().split("\n"))
        for row in rows:
            if "".join(row[width:]).strip():
                raise InputError(
                    f"{self.text.file.name} has {plural(width, 'column')}, but this line has "
                    f"more cells (is a {sep!r} not quoted?): {sep.join(row).strip()[:120]}"
                )
        return self._parsed(
            re.sub(rb"(?m)[%s ]+\r?$" % re.escape(sep).encode(), b"", piece), columns
        )

    def _may_hold_junk(self, first_column: pl.Series) -> bool:
        cells = first_column.unique().fill_null("")
        is_odd = cells.str.contains(_RULE) | cells.is_in(list(self.header[:1]))
        return bool(is_odd.any() or _FOOTER.fullmatch("".join(first_column.tail(1)).strip()))

    def _rows_of_data(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Without blank rows, ruled lines and repeats of the header."""
        first = pl.first().fill_null("")
        is_suspect = first.str.contains(_RULE) | (first == (self.header or [""])[0])
        suspects = frame.with_row_index().filter(frame.select(is_suspect).to_series())
        if suspects.is_empty():
            return frame
        line = pl.concat_str(pl.exclude("index"), ignore_nulls=True).fill_null("")
        is_junk = line.str.contains(_RULE) | (line == "".join(self.header))
        if self.context.options.keep_empty:
            is_junk &= line.str.contains(r"\S")
        junk = suspects.filter(is_junk)["index"]
        return frame.filter(pl.repeat(True, len(frame), eager=True).scatter(junk, False))

    def _restored(self, column: CodedColumn) -> CodedColumn:
        hidden = self.text.hidden
        if not column.values.str.contains_any(list(hidden)).any():
            return column
        return column.through(CodedColumn.of(column.values.str.replace_many(hidden)))


def _ends_with_footer(rows: pl.DataFrame) -> bool:
    if len(rows) < 3:
        return False
    place, label = next(((i, cell) for i, cell in enumerate(rows.row(-1)) if cell), (0, ""))
    return bool(_FOOTER.fullmatch(label.strip())) and (rows.to_series(place) == label).sum() == 1
