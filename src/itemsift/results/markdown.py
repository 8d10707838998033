"""A result as a Markdown table, with the columns and the sentences that are printed."""

import re
from collections.abc import Iterable
from typing import Any, BinaryIO

from itemsift.results.cells import cells, is_numeric, shown_columns
from itemsift.results.columnar import Columnar
from itemsift.results.display import footing, heading
from itemsift.text import printable

# What could start markup, mathematics or a link. An underscore within a word cannot.
_ACTIVE = re.compile(r"[\\`*\[\]<|&~$@^]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def write_markdown(table: Columnar[Any], file: BinaryIO) -> None:
    names = shown_columns(table)
    rules = ["---:" if is_numeric(table[:1], name) else ":---" for name in names]
    file.write(f"{_paragraph(heading(table))}\n\n{_row(names)}{_row(rules)}".encode())
    for piece in table.pieces():
        rows = zip(*(cells(piece, name, braces=False) for name in names), strict=True)
        file.write("".join(map(_row, rows)).encode())
    if sentences := footing(table, len(table)):
        file.write(f"\n{_paragraph(sentences)}\n".encode())


def _escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", text)


def _row(texts: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escaped, texts))} |\n"


def _paragraph(sentences: list[str]) -> str:
    return _escaped(printable(" ".join(sentences)))
