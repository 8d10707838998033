"""Baskets from text, one a line. This is the fast path: it needs no data frame library."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial

import numpy as np

from itemsift.arrays import Bytes, Ints
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.items import dropping, pick, renamed
from itemsift.reading.kernels.tokens import TokenTable
from itemsift.reading.options import check_size
from itemsift.reading.sources.delimited import Delimited
from itemsift.runtime.threads import run_in_order, thread_count

_LEAST_SHARE = 400_000  # the bytes of text that are worth a thread
_CACHED_SHARE = 2 << 20  # smaller shares stay in cache, but each adds a vocabulary to merge


def read_basket_text(
    text: Delimited,
    context: ReadContext,
    first_cell: str | None = None,
    padding: Collection[str] = (),
) -> Transactions:
    """`first_cell` is `id`, `size` or `date` if each line starts with that."""
    pieces, ids = text.pieces(), list[str]()
    if first_cell:
        pieces = _without_first_cells(pieces, text.sep, ids)
        context.notes.append(f"Took the first cell of each line as the basket's {first_cell}.")
    keep_empty = context.options.keep_empty or bool(first_cell)
    scan = BasketScan(text.sep, keep_empty=keep_empty)
    data = scan.read(pieces, context.options.threads)
    data.ids = partial(pick, ids) if first_cell == "id" else None
    if scan.has_odd_characters:
        data = renamed(data, [text.restored(str(label)) or None for label in data.labels])
    context.dropped(scan.n_blank, "blank line")
    context.guessed = context.options.layout is None and context.like is None
    return dropping(data, padding, context, "used as padding")


def _without_first_cells(pieces: Iterable[bytes], sep: str, ids: list[str]) -> Iterator[bytes]:
    line = re.compile(rb"^[ \t]*([^%s\r\n]+)(.*\n)" % re.escape(sep).encode(), re.MULTILINE)
    for piece in pieces:
        found = line.findall(piece)
        ids += (first.decode().strip() for first, _ in found)
        yield b"".join(rest for _, rest in found)


class BasketScan:
    """Each thread numbers the items of its own share of the lines; the shares are then joined."""

    def __init__(self, sep: str, *, keep_empty: bool) -> None:
        self._new_vocabulary = partial(TokenTable, sep)
        self._keep_empty = keep_empty
        self._vocabulary: TokenTable
        self._parts: list[tuple[CSR, Ints, int]] = []
        self._n_records = self.n_blank = 0

    def read(self, pieces: Iterable[bytes], threads: int | None) -> Transactions:
        threads = thread_count(threads)
        for piece in pieces:
            shares = _shares(piece, threads)
            run_in_order(iter(shares), self._scan, self._join, min(threads, len(shares)))
        if len(self._parts) == 1:
            covers = self._parts[0][0]
        else:
            covers = CSR.side_by_side(self._parts, self._vocabulary.size)
        self._parts.clear()
        labels = self._vocabulary.labels()
        return Transactions(
            n_records=self._n_records, labels=labels, covers=covers, summary="baskets"
        )

    @property
    def has_odd_characters(self) -> bool:
        """Whether any item holds a control character or is not ASCII."""
        names = self._vocabulary.names.view(np.int8)
        return bool(np.count_nonzero(names < ord(" ")) > self._vocabulary.size)

    def _scan(self, lines: Bytes) -> tuple[TokenTable, CSR, int, int]:
        vocabulary = self._new_vocabulary()
        rows = vocabulary.encode(lines)
        records = np.arange(rows.n_rows) if self._keep_empty else np.flatnonzero(rows.lengths != 0)
        return vocabulary, rows.transposed(vocabulary.size, records), len(records), rows.n_rows

    def _join(self, scanned: tuple[TokenTable, CSR, int, int]) -> None:
        vocabulary, covers, n_records, n_lines = scanned
        if self._parts:
            codes = self._vocabulary.encode(vocabulary.names).indices.copy()
        else:
            self._vocabulary, codes = vocabulary, np.arange(vocabulary.size, dtype=np.int32)
        self._parts.append((covers, codes, self._n_records))
        self._n_records += n_records
        self.n_blank += n_lines - n_records
        check_size(self._n_records, self._vocabulary.size)


def _shares(piece: bytes, threads: int) -> list[Bytes]:
    for_cache = len(piece) // _CACHED_SHARE if len(piece) < 6 * _CACHED_SHARE else 1
    n_shares = max(1, min(threads, len(piece) // _LEAST_SHARE), min(4, for_cache))
    cuts = [piece.find(b"\n", len(piece) * i // n_shares) + 1 for i in range(1, n_shares)]
    return np.split(np.frombuffer(piece, np.uint8), cuts)
