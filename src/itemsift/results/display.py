"""Results laid out for terminals and notebooks."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from html import escape
from itertools import zip_longest
from typing import Any, BinaryIO

import numpy as np

from itemsift.kernels.csr import CSR
from itemsift.results.cells import (
    cells,
    distinct_cells,
    is_numeric,
    item_text,
    shown_column,
    shown_columns,
)
from itemsift.results.columnar import Columnar
from itemsift.results.lines import Choice, Field, LineJoiner
from itemsift.text import plural, printable, width

PREVIEW_ROWS = 25
_MANY_ROWS = 2000  # fewer are not worth compiling for
_GAP = "  "
_NARROWEST, _WIDEST = 20, 100  # of a text column: when wrapped to fit, and when only padded


def preview(table: Columnar[Any]) -> str:
    return "\n".join(_blocks(table, table[:PREVIEW_ROWS], bool(sys.stdout and sys.stdout.isatty())))


def write_table(table: Columnar[Any], file: BinaryIO) -> None:
    if file.isatty() or len(table) < _MANY_ROWS:
        file.writelines(f"{block}\n".encode() for block in _blocks(table, table, file.isatty()))
        return
    notes = footing(table, len(table))
    file.write(f"{_prose(heading(table), None)}\n\n".encode())
    _write_grid(table, file)
    file.write(f"\n{_prose(notes, None)}\n".encode() if notes else b"")


def html_preview(table: Columnar[Any], n_rows: int = PREVIEW_ROWS) -> str:
    shown, names = table[:n_rows], shown_columns(table)
    sides = ["right" if is_numeric(table, name) else "left" for name in names]

    def row(tag: str, texts: Sequence[str]) -> str:
        pairs = zip(sides, map(_html_text, texts), strict=True)
        inner = "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in pairs)
        return f"<tr>{inner}</tr>"

    def paragraphs(sentences: list[str]) -> str:
        return "".join(f"<p>{_html_text(printable(sentence))}</p>" for sentence in sentences)

    rows = zip(*(cells(shown, name) for name in names), strict=True)
    return (
        # Notebooks would otherwise typeset whatever lies between two dollar signs.
        f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs(heading(table))}'
        f"<table><thead>{row('th', names)}</thead>"
        f"<tbody>{''.join(row('td', texts) for texts in rows)}</tbody></table>"
        f"{paragraphs(footing(table, len(shown)))}</div>"
    )


def _html_text(text: str) -> str:
    return escape(text).replace("$", "<span>$</span>")


def heading(table: Columnar[Any]) -> list[str]:
    shape = f"{plural(table.data.n_records, 'record')} and {plural(table.data.n_items, 'item')}"
    sentences = (
        f"{plural(len(table) + _n_folded(table), table.noun)} from {shape}.",
        table.run.method,
    )
    return [sentence for sentence in (table.run.partial_mark, *sentences) if sentence]


def _n_folded(table: Columnar[Any]) -> int:
    return int(table["folded"].sum()) if "folded" in table.columns else 0


def footing(table: Columnar[Any], n_shown: int) -> list[str]:
    rest = len(table) - n_shown
    lines = [f"... and {rest:,} more. print(result.to_text()) shows them all."] if rest else []
    if n_folded := _n_folded(table):
        lines.append(
            f"Folded under a better one on the same columns: {plural(n_folded, table.noun)}. "
            "Exports hold them all, as do to_text() and --no-fold."
        )
    lines += table.footnotes()
    if n_shown and not table.complete:  # the heading may have scrolled away
        lines.append(table.run.partial_mark)
    return lines


def _blocks(table: Columnar[Any], shown: Columnar[Any], terminal: bool) -> Iterator[str]:
    """The text, some lines at a time. Only a terminal gets wrapped lines."""
    room = shutil.get_terminal_size().columns if terminal else None
    yield _prose(heading(table), room) + "\n"
    yield from _grid(shown, room)
    if notes := footing(table, len(shown)):
        yield "\n" + _prose(notes, room)


def _prose(sentences: list[str], room: int | None) -> str:
    lines = map(printable, sentences)
    return "\n".join(textwrap.fill(line, room) if room else line for line in lines)


def _grid(table: Columnar[Any], room: int | None) -> Iterator[str]:
    names = shown_columns(table)
    numeric = [is_numeric(table[:1], name) for name in names]
    widths = [0] * len(names)
    for number, piece in enumerate(table.pieces()):
        columns = [([name] if number == 0 else []) + cells(piece, name) for name in names]
        needed = [min(max(map(width, column)), _WIDEST) for column in columns]
        widths = list(map(max, widths, needed, strict=True))
        if room:
            widths = _narrowed(widths, numeric, room)
            columns = _wrapped(columns, widths, numeric)
        padded = map(_padded, columns, widths, numeric, strict=True)
        yield "\n".join(_GAP.join(row).rstrip() for row in zip(*padded, strict=True))


def _write_grid(table: Columnar[Any], file: BinaryIO) -> None:
    """What `_grid` gives without wrapping, with no step of Python for each row."""
    names, labels = shown_columns(table), list(map(item_text, table.vocabulary.labels))
    joiner, widths = LineJoiner(labels, trim=True), {name: width(name) for name in names}
    label_widths = np.array([width(label) + 2 for label in labels], np.int64)
    first = table[:1]
    for number, piece in enumerate(table.pieces()):
        fields, heads = list[Field](), ""
        for name in names:
            numeric = is_numeric(first, name)
            if isinstance(shown_column(first, name), CSR):
                places = piece.places(name)
                used = places.sums(label_widths).clip(2)
                size = widths[name] = min(max(widths[name], int(used.max())), _WIDEST)
                closings = ("}" + " " * gap + _GAP for gap in range(size))
                fields += Choice.of(["{"]), places, Choice.of(closings, (size - used).clip(0))
            else:
                texts, picks = distinct_cells(piece, name)
                size = widths[name] = min(max(widths[name], *map(width, texts)), _WIDEST)
                fields.append(Choice.of((x + _GAP for x in _padded(texts, size, numeric)), picks))
            heads += _padded([name], size, numeric)[0] + _GAP
        file.write(b"" if number else f"{heads.rstrip()}\n".encode())
        file.write(joiner(fields, len(piece)))


def _padded(column: list[str], size: int, numeric: bool) -> list[str]:
    if numeric:
        return [text.rjust(size) for text in column]
    return [text + " " * (size - width(text)) for text in column]


def _narrowed(widths: list[int], numeric: list[bool], room: int) -> list[int]:
    """The widths, with the widest text columns cut until a line fits."""
    for cap in range(_WIDEST, _NARROWEST - 1, -1):
        widths = [w if fixed else min(w, cap) for w, fixed in zip(widths, numeric, strict=True)]
        if sum(widths) + len(_GAP) * (len(widths) - 1) <= room:
            break
    return widths


def _wrapped(columns: list[list[str]], widths: list[int], numeric: list[bool]) -> list[list[str]]:
    """The columns, with long cells continued on further lines."""
    lines: list[tuple[str, ...]] = []
    for row in zip(*columns, strict=True):
        lines += zip_longest(*map(_wrap, row, widths, numeric, strict=True), fillvalue="")
    return [list(column) for column in zip(*lines, strict=True)]


def _wrap(text: str, size: int, numeric: bool) -> list[str]:
    if numeric or width(text) <= size:
        return [text]
    lines = [""]
    for part in _unbroken_parts(text, size - 1):
        if width((lines[-1] + part).rstrip()) > size:
            lines.append(" ")
        lines[-1] += part
    return [line.rstrip() for line in lines]


def _unbroken_parts(text: str, size: int) -> Iterator[str]:
    """Whole items where they fit on a line, else words, else characters."""
    for item in re.split("(?<=, )", text):
        for word in [item] if width(item.rstrip()) <= size else re.split("(?<= )", item):
            yield from [word] if width(word.rstrip()) <= size else word
