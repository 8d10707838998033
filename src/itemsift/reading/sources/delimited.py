"""Rows of text cells, before it is known which are titles, a header or data."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from itemsift.arrays import Ints
from itemsift.errors import InputError
from itemsift.reading.kernels.quotes import HIDDEN_NEWLINE, HIDDEN_SEPARATOR, unquote
from itemsift.reading.options import MAX_LINE_BYTES
from itemsift.reading.plan import Dialect
from itemsift.reading.sources.files import File

Cells = Sequence[str]
_HEAD_BYTES, _HEAD_LINES = 1 << 16, 40  # the first rows are at least this much, if wanted
_NEWLINE, _SEPARATOR, _COMMENT = chr(HIDDEN_NEWLINE), chr(HIDDEN_SEPARATOR), "\0"


@dataclass(kw_only=True)
class Grid(ABC):
    name: str
    dialect: Dialect
    start: int = 0  # the number of lines above the first row

    @property
    def sep(self) -> str:
        return self.dialect.sep or _SEPARATOR

    @abstractmethod
    def rows(self, limit: int | None) -> list[Cells]:
        """The cells of the first rows, or of all. A row with nothing in it has none."""

    def line_of(self, row: int) -> int:
        """The number of lines above one of the first rows."""
        return self.start + row

    def row_lines(self, rows: Ints, with_blank: bool = True) -> Ints:
        """The lines, from 1, on which these rows start. They may be numbered without blank ones."""
        return self.start + 1 + rows


@dataclass(kw_only=True)
class Delimited(Grid):
    """Lines of cells. Its pieces hold no quoting: every separator and line end in them is real."""

    file: File
    header: Cells = ()  # if its repeats are to be left out, as comments are
    n_comments: int = 0  # in the pieces that were read last

    def rows(self, limit: int | None) -> list[Cells]:
        return [self.cells(line) for line in self._lines(limit) if line != _COMMENT]

    def line_of(self, row: int) -> int:
        lines = [*self._lines(row + _HEAD_LINES), ""] if row else [""]
        return [number for number, _ in self._numbered(lines)][: row + 1][-1]

    def row_lines(self, rows: Ints, with_blank: bool = True) -> Ints:
        lines = self._numbered(self._lines(None))
        return np.array([n + 1 for n, line in lines if with_blank or self.cells(line)])[rows]

    def _numbered(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        number = self.start
        for line in lines:
            if line != _COMMENT:
                yield number, line
            number += 1 + line.count(_NEWLINE)

    def _lines(self, limit: int | None) -> Iterable[str]:
        """The first lines, or all, with a stand-in for each comment."""
        mark = _COMMENT.encode() + b"\n"
        if limit is None:
            return (line for x in self.pieces(mark) for line in x.decode().split("\n")[:-1])
        head = self._without_comments(self.head(limit), mark)[0]
        return self._unquoted(head)[0].decode().split("\n", limit)[:-1]

    def cells(self, line: str) -> Cells:
        if (sep := self.dialect.sep or _SEPARATOR) == " ":
            cells = [*filter(None, line.strip().replace("\t", " ").split(" "))]
        else:
            cells = [*map(str.strip, line.split(sep))]
        if _NEWLINE in line or _SEPARATOR in line:
            cells = [*map(self.restored, cells)]
        return cells if any(cells) else []

    def pieces(self, for_comment: bytes = b"") -> Iterator[bytes]:
        to_skip, rest, self.n_comments = self.start, b"", 0
        for piece in self.file.pieces():
            start, to_skip = _skip(piece, 0, to_skip)
            lines, n_comments = self._without_comments(rest + piece[start:], for_comment)
            self.n_comments += n_comments
            plain, rest = self._unquoted(lines)  # a quote may close in the next piece
            if len(rest) > MAX_LINE_BYTES:
                break
            if plain:
                yield plain
        if rest:
            line = rest[:120].decode(errors="ignore").splitlines()[0]
            raise InputError(f"{self.name} has a quote that is never closed, in the line: {line}")

    def head(self, n_lines: int) -> bytes:
        """The first lines as they are written; fewer if they are long."""
        text = self.file.start
        start = _skip(text, 0, self.start)[0]
        stop = text.find(b"\n", start + _HEAD_BYTES) + 1 or len(text)
        if stop < len(text) and text.count(b"\n", start, start + _HEAD_BYTES // 8) < _HEAD_LINES:
            stop = max(stop, _skip(text, start, min(n_lines, _HEAD_LINES))[0])
        return text[start:stop]

    @property
    def hidden(self) -> dict[str, str]:
        """What stands in the pieces for a quoted separator or line end, and the real thing."""
        return {_SEPARATOR: self.sep, "\r" + _NEWLINE: "\n", _NEWLINE: "\n"}

    def restored(self, cell: str) -> str:
        if not cell.isprintable():
            for stand_in, real in self.hidden.items():
                cell = cell.replace(stand_in, real)
        return cell.strip()

    def _without_comments(self, text: bytes, stand_in: bytes) -> tuple[bytes, int]:
        if not self.dialect.comment and not self.header:
            return text, 0
        marks = [mark.encode() for mark in self.dialect.comment]
        lines = [re.escape(mark) + b".*" for mark in marks]
        if self.header:
            marks.append(self.sep.join(self.header).encode())
            lines.append(re.escape(marks[-1]) + rb"\r?")
        if not any(text.startswith(mark) or b"\n" + mark in text for mark in marks):
            return text, 0
        pattern = rb"^(?:%s)\n" % b"|".join(lines)
        quoted = rb'(?<![^\n%s])"(?:[^"]|"")*+(?:"|\Z)' % re.escape(self.sep).encode()
        parts = re.split(rb"(?m)%s|(%s)" % (pattern, quoted), text)  # None for each comment
        return b"".join(stand_in if part is None else part for part in parts), parts.count(None)

    def _unquoted(self, lines: bytes) -> tuple[bytes, bytes]:
        """The lines without their quoting, and those from one whose quote is never closed."""
        if b'"' not in lines:
            return lines, b""
        plain = np.empty(len(lines), np.uint8)
        read, written = unquote(np.frombuffer(lines, np.uint8), ord(self.sep), plain)
        return plain[:written].tobytes(), lines[read:]


def _skip(text: bytes, position: int, n_lines: int) -> tuple[int, int]:
    """The position after so many more lines, and how many of them the text lacks."""
    while n_lines and position < len(text):
        position, n_lines = text.index(b"\n", position) + 1, n_lines - 1
    return position, n_lines
