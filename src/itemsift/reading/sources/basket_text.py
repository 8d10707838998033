"""Baskets from text, one a line. This is the fast path: it needs no data frame library."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.items import dropping, pick, renamed
from itemsift.reading.kernels.quotes import HIDDEN_SEPARATOR
from itemsift.reading.kernels.tokens import TokenTable
from itemsift.reading.options import check_size
from itemsift.reading.plan import Plan
from itemsift.reading.sources.delimited import Delimited
from itemsift.reading.sources.files import File
from itemsift.reading.thresholds import TITLE_ROWS
from itemsift.runtime.threads import run_in_order, thread_count

_LEAST_SHARE = 400_000  # the bytes of text that are worth a thread
_CACHED_SHARE = 2 << 20  # smaller shares stay in cache, but each adds a vocabulary to merge
_ORDINARY = b"\n" + bytes(range(32, 128))  # names of other bytes may need restoring or trimming
_NOT_ITEMS: dict[str | None, re.Pattern[bytes]] = {
    "wrapped": re.compile(rb"(?m)^[ \t]*(?:\w*\d:[ \t]+)?\{?|\}(?=[ \t\r]*$)"),
    "spmf": re.compile(rb":.*"),  # the utilities
}
_SPMF_NAME = re.compile(r"(?m)^@ITEM=(\d+)=(.*\S)")


def read_basket_text(
    text: Delimited, plan: Plan, context: ReadContext, count_footer: Callable[[bytes], int]
) -> Transactions:
    """`count_footer` gets the end of the text, if the plan was made without seeing it."""
    pieces, ids, notation = text.pieces(), list[Any](), plan.dialect.notation
    is_plain = not plan.names and notation == "plain"
    keep_empty, n_blank = bool(context.options.keep_empty), [0]
    if plan.dialect.skip_footer != 0:
        pieces = _without_footer(pieces, text, plan.dialect.skip_footer, count_footer)
    if not is_plain:
        pieces = (_items_only(piece, text, plan, ids, n_blank, keep_empty) for piece in pieces)
    scan = BasketScan(text.sep, keep_empty=keep_empty or not is_plain)
    covers = scan.covers(pieces, thread_count(context.options.threads))
    labels = scan.tokens.labels()
    data = Transactions(n_records=scan.n_records, labels=labels, covers=covers, summary="baskets")
    data.ids = partial(pick, ids) if plan.ids else None
    data.lines = partial(text.row_lines, with_blank=keep_empty)
    if bytes(scan.tokens.names).translate(None, _ORDINARY):
        data = renamed(data, [text.restored(str(label)) or None for label in data.labels])
    if notation == "spmf":
        names = dict(_SPMF_NAME.findall(text.file.start.decode())) | {"-1": None, "-2": None}
        data = renamed(data, [names.get(label, label) for label in data.labels])
    text.file = File(text.file.name, text.file.content, text.file.encoding)  # without its cache
    context.dropped(text.n_comments, "comment or header line" if text.header else "comment line")
    context.dropped(scan.n_blank + n_blank[0], "blank line")
    return dropping(data, plan.padding, context, "used as padding", loud=True)


def _items_only(
    piece: bytes, text: Delimited, plan: Plan, ids: list[Any], n_blank: list[int], keep_empty: bool
) -> bytes:
    """A line for each record, without its notation and the cells before its items."""
    sep = text.sep.encode()
    if not keep_empty:
        piece, n_lines = re.subn(rb"(?m)^[ \t\r%s]*\n" % re.escape(sep), b"", piece)
        n_blank[0] += n_lines
    if pattern := _NOT_ITEMS.get(plan.dialect.notation):
        piece = pattern.sub(b"", piece)
    if plan.dialect.notation in ("wrapped", "quoted") and sep not in piece:
        piece = piece.replace(bytes([HIDDEN_SEPARATOR]), sep)
    if not (n := len(plan.names)):
        return piece
    rows = [
        line.split(sep.strip(b" ") or None, n) + [b""] * (n + 1) for line in piece.split(b"\n")[:-1]
    ]
    keys = [[text.restored(row[place].decode()) for row in rows] for place in plan.ids]
    ids += keys[0] if len(keys) == 1 else zip(*keys, strict=True)
    return b"".join(row[n] + b"\n" for row in rows)


def _without_footer(
    pieces: Iterable[bytes], text: Delimited, n_rows: int | None, count: Callable[[bytes], int]
) -> Iterator[bytes]:
    """A piece is held back until one follows that is longer than the footer."""
    held = b""
    for piece in pieces:
        if _before_last(piece, text, n_rows or TITLE_ROWS):
            yield held
            held = b""
        held += piece
    yield held[: _before_last(held, text, n_rows or count(held))]


def _before_last(piece: bytes, text: Delimited, n_rows: int) -> int:
    """Where so many last rows start, not counting empty ones."""
    stop = len(piece)
    while n_rows and stop:
        start = piece.rfind(b"\n", 0, stop - 1) + 1
        n_rows, stop = n_rows - bool(text.cells(piece[start:stop].decode())), start
    return stop


class BasketScan:
    """Each thread numbers the items of its own share of the lines; the shares are then joined."""

    tokens: TokenTable

    def __init__(self, sep: str, *, keep_empty: bool) -> None:
        self._sep, self._keep_empty = sep, keep_empty
        self._parts: list[tuple[CSR, Ints, int]] = []
        self.n_records = self.n_blank = 0

    def covers(self, pieces: Iterable[bytes], threads: int) -> CSR:
        for piece in filter(None, pieces):
            if len(shares := _shares(piece, threads)) == 1:
                self._join(self._scan(*shares))
            else:
                run_in_order(iter(shares), self._scan, self._join, min(threads, len(shares)))
        parts, self._parts = self._parts, []
        if not parts:
            raise InputError("The data has no records.")
        return parts[0][0] if len(parts) == 1 else CSR.side_by_side(parts, self.tokens.size)

    def _scan(self, lines: memoryview) -> tuple[TokenTable, CSR, int, int]:
        tokens = TokenTable(self._sep, len(lines))
        rows = tokens.encode(lines)
        records = np.arange(rows.n_rows) if self._keep_empty else (rows.lengths != 0).nonzero()[0]
        return tokens, rows.transposed(tokens.size, records), len(records), rows.n_rows

    def _join(self, scanned: tuple[TokenTable, CSR, int, int]) -> None:
        tokens, covers, n_records, n_lines = scanned
        if self._parts:
            codes = self.tokens.encode(tokens.names).indices.copy()
        else:
            self.tokens, codes = tokens, np.arange(tokens.size, dtype=np.int32)
        self._parts.append((covers, codes, self.n_records))
        self.n_records += n_records
        self.n_blank += n_lines - n_records
        check_size(self.n_records, self.tokens.size)


def _shares(piece: bytes, threads: int) -> list[memoryview]:
    for_cache = len(piece) // _CACHED_SHARE if len(piece) < 6 * _CACHED_SHARE else 1
    n_shares = max(1, min(threads, len(piece) // _LEAST_SHARE), min(4, for_cache))
    cuts = [piece.find(b"\n", len(piece) * i // n_shares) + 1 for i in range(1, n_shares)]
    return [memoryview(piece)[start:stop] for start, stop in pairwise([0, *cuts, len(piece)])]
