"""Delimited text: its separator, its quoting and its first rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from itemsift.errors import InputError
from itemsift.reading.heuristics import share
from itemsift.reading.kernels.quotes import HIDDEN_NEWLINE, HIDDEN_SEPARATOR, unquote
from itemsift.reading.sources.files import File

_SEPARATORS = "\t;,|"  # on equal evidence the first wins: commas also occur in names and numbers
_QUOTED = re.compile(r'"[^"]*"')
_DECLARED = re.compile(rb'"?sep=(.)"?\r?\n')  # Excel's first line
_COMMENT = re.compile(rb"(?:#[ #\r\n]|// |@CONVERTED|@ITEM=|sep=.\r?\n)")
_WRAPPING = re.compile(rb"(?m)^[ \t]*(?:\w*\d:[ \t]+)?\{?|\}(?=[ \t\r]*$)")
_NUMBERS = re.compile(r"\d+(?: \d+){2,}")


@dataclass
class Delimited:
    """Lines of cells. Its pieces hold no quoting: every separator and line end in them is real."""

    file: File
    sep: str
    n_comments: int = 0  # lines at the top, whose quotes mean nothing
    n_headings: int = 0  # rows after those and before the data
    is_wrapped: bool = False  # whether each line is a list in braces, in quotes or after `T1:`

    @classmethod
    def of(cls, file: File, sep: str | None) -> Delimited:
        if not file.head.strip() and not any(map(bytes.strip, file.pieces())):
            raise InputError(f"{file.name} is empty.")
        start = n_comments = 0
        while _COMMENT.match(file.head, start):
            start, n_comments = file.head.index(b"\n", start) + 1, n_comments + 1
        if declared := _DECLARED.match(file.head):
            sep = sep or declared[1].decode()
        return cls(file, sep or _find_separator(file.head[start:]), n_comments=n_comments)

    def rows(self, limit: int) -> list[list[str]]:
        """The cells of the first lines. A blank line has none."""
        head = _after_lines(self.file.head, self.n_comments)
        return self._cells(self._unquoted(head)[0], limit)

    def all_rows(self) -> list[list[str]]:
        """The cells of every line that is not blank. For small files only."""
        return [row for piece in self.pieces() for row in self._cells(piece, -1) if row]

    def _cells(self, piece: bytes, limit: int) -> list[list[str]]:
        lines = piece.decode().split("\n", limit)[:-1]
        if self.sep == " ":
            rows = [
                list(filter(None, line.strip().replace("\t", " ").split(" "))) for line in lines
            ]
        else:
            rows = [[cell.strip() for cell in line.split(self.sep)] for line in lines]
        for row, line in zip(rows, lines, strict=True):
            if chr(HIDDEN_NEWLINE) in line or chr(HIDDEN_SEPARATOR) in line:
                row[:] = map(self.restored, row)
        return [row if any(row) else [] for row in rows]

    def pieces(self) -> Iterator[bytes]:
        for number, piece in enumerate(self.file.pieces()):
            lines = piece if number else _after_lines(piece, self.n_comments)
            plain, rest = self._unquoted(lines, 0 if number else self.n_headings)
            if rest:
                start = rest[:60].decode(errors="ignore").splitlines()[0]
                raise InputError(f"{self.file.name} has a quote that is never closed, at: {start}")
            if self.is_wrapped:
                plain = _WRAPPING.sub(b"", plain)
                if self.sep.encode() not in plain:
                    plain = plain.replace(bytes([HIDDEN_SEPARATOR]), self.sep.encode())
            yield plain

    @property
    def hidden(self) -> dict[str, str]:
        """What stands in the pieces for a quoted separator or line end, and the real thing."""
        newline = chr(HIDDEN_NEWLINE)
        return {chr(HIDDEN_SEPARATOR): self.sep, "\r" + newline: "\n", newline: "\n"}

    def restored(self, cell: str) -> str:
        if not cell.isprintable():
            for stand_in, real in self.hidden.items():
                cell = cell.replace(stand_in, real)
        return cell.strip()

    def _unquoted(self, lines: bytes, n_skipped: int = 0) -> tuple[bytes, bytes]:
        """The lines without their quoting, and whatever follows a quote that is never closed."""
        if b'"' not in lines:
            return _after_lines(lines, n_skipped), b""
        plain = np.empty(len(lines), np.uint8)
        text = np.frombuffer(lines, np.uint8)
        read, written = unquote(text, ord(self.sep), plain)
        head = plain[: min(written, len(self.file.head))].tobytes()
        start = len(head) - len(_after_lines(head, n_skipped))
        return plain[start:written].tobytes(), lines[read:]


def _after_lines(text: bytes, n_lines: int) -> bytes:
    start = 0
    for _ in range(n_lines):
        start = text.find(b"\n", start) + 1 or len(text)
    return text[start:]


def _find_separator(head: bytes) -> str:
    if not any(sep in head for sep in _SEPARATORS.encode()):
        return " "
    text = _QUOTED.sub("_", head.decode())
    lines = list(islice(filter(str.strip, text.split("\n")), 300))
    evidence = {sep: _evidence(sep, lines) for sep in _SEPARATORS if sep in text}
    sep = max(evidence, key=evidence.__getitem__, default=" ")
    if sep == " " and b"," in head and share([line.strip() == "_" for line in lines]) > 0.5:
        return ","  # one column, whose cells are quoted for their commas
    spaced = share([" " in line.strip() for line in lines])
    if sep == " " or (sep == "\t" and not any(sep in line.strip() for line in lines)):
        return " "
    cells = [cell.strip() for line in lines[:50] for cell in line.split(sep)]
    rare = evidence[sep] < 0.1 and spaced > 0.5
    if rare or (sep == "\t" and share([_NUMBERS.fullmatch(cell) for cell in cells]) > 0.3):
        raise InputError(
            f"Cannot tell whether spaces or {sep!r} separate the items. "
            f"Pass sep='space' or sep={sep!r}."
        )
    return sep


def _evidence(sep: str, lines: list[str]) -> float:
    """The share of lines that hold the separator, doubled if nearly all hold it equally often."""
    counts = [line.count(sep) for line in lines]
    commonest, times = Counter(counts).most_common(1)[0]
    if commonest and times >= 0.9 * len(lines):
        return 2.0 + (counts[0] == commonest) / 2
    return share([sep in line.strip() for line in lines])
