"""Dictionary encoding of the tokens in lines of text.

Separators are found 64 bytes at a time as a bit mask, as in simdjson. Tokens are numbered in a hash
table with open addressing, linear probing and Fibonacci hashing.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Bytes, Code, Codes, Int64s, Out, Words
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import prefetch, trailing_zeros
from itemsift.reading.kernels.text_scan import SCAN_BYTES, positions_of, word_at

_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "
_MIXER = unsigned(0x9E3779B97F4A7C15)
_SLOTS_PER_TOKEN = 4  # a sparse table keeps the first probe predictable
_CACHED_SLOTS = 1 << 20
_MARGIN, _SHORT = bytes(2 * SCAN_BYTES), 1 << 17


class _HashTable(NamedTuple):
    """A hash table of tokens. A token of up to 8 bytes is its own key."""

    slots: Codes  # a power of two of them: a token's code, or -1
    keys: Words  # by code
    starts: Int64s  # by code, where the token is in `names`
    names: Bytes  # the tokens, one a line


class TokenTable:
    """The distinct tokens seen so far, with codes from 0 in order of appearance."""

    def __init__(self, separator: str, n_bytes: int) -> None:
        """A space as the separator means any white space. With any other, tokens are trimmed.

        `n_bytes` is about how much text there is, as a short one needs few slots.
        """
        self._separators = (_SPACE, _TAB, _RETURN) if separator == " " else (ord(separator),) * 3
        self._trim = separator != " " or None  # None compiles to a version without it
        self._table: _HashTable
        self.size = 0
        self._clear(1 << min(16, max(10, n_bytes.bit_length() - 2)))

    @property
    def names(self) -> memoryview:
        """The tokens, one a line."""
        return self._table.names[: self._table.starts[self.size]].data.toreadonly()

    def labels(self) -> list[str]:
        return str(self.names, "utf-8").split("\n")[:-1]

    def encode(self, lines: memoryview) -> CSR:
        """The codes of each line's tokens. The text has no zero byte, and ends with a line end."""
        known = self.names
        self._table = self._table._replace(names=np.empty(len(known) + len(lines), np.uint8))
        self._table.names[: len(known)] = known
        rows = CSR(np.empty(len(lines) + 1, np.int64), np.empty(len(lines) // 2, np.int32))
        rows.indptr[0] = n_rows = n_codes = 0
        is_end = len(lines) < _SHORT  # only the end is copied, to give it a margin
        while lines:
            text = np.frombuffer(b"".join([lines, _MARGIN]) if is_end else lines, np.uint8)
            # None compiles to a version with no look-ahead, which would slow a small table.
            is_large = len(self._table.slots) > _CACHED_SLOTS or None
            position, n_rows, n_codes, self.size = _tokenize(
                text, self._separators, self._trim, is_large, self._table, rows,
                (n_rows, n_codes, self.size),
            )  # fmt: skip
            lines = lines[position:]
            if self.size == len(self._table.keys):
                self._grow()
            else:
                is_end = True
        return CSR(rows.indptr[: n_rows + 1], rows.indices[:n_codes])

    def _clear(self, n_slots: int) -> None:
        room, slots = n_slots // _SLOTS_PER_TOKEN, np.empty(n_slots, Code)
        slots.fill(-1)
        keys, starts = np.empty(room, np.uint64), np.empty(room + 1, np.int64)
        self._table = _HashTable(slots, keys, starts, np.empty(0, np.uint8))
        starts[0] = self.size = 0

    def _grow(self) -> None:
        known, names = self.names, self._table.names
        self._clear(4 * len(self._table.slots))
        self.encode(known)
        self._table = self._table._replace(names=names)


@kernel
def _tokenize(
    text: Bytes,  # its last bytes are only a margin, for loads to reach into
    separators: tuple[int, ...],
    trim: bool | None,
    is_large: bool | None,
    table: Out[_HashTable],
    rows: Out[CSR],  # with room for a row and half a token for each byte
    progress: tuple[int, int, int],  # the numbers of rows, codes and distinct tokens
) -> tuple[int, int, int, int]:
    """Append codes to `rows` until the text ends or the table is full.

    Returns the bytes read, and the progress.
    """
    position, (n_rows, n_codes, size) = 0, progress
    for block in range(0, len(text) - 2 * SCAN_BYTES, SCAN_BYTES):
        if is_large is not None:
            _look_ahead(text, block, separators, table)
        ends = _token_ends(text, block, separators)
        while ends:
            end = block + trailing_zeros(ends)
            start, stop = _trimmed(text, position, end) if trim is not None else (position, end)
            if start < stop:
                key = _key(text, start, stop)
                slot = _first_slot(table, key)  # nearly always right for a short token
                code = table.slots[slot]
                if code < 0 or stop - start > 8 or table.keys[unsigned32(code)] != key:
                    slot = _find(table, key, text, start, stop)
                    code = table.slots[slot]
                if code < 0:
                    if size == len(table.keys):
                        return position, n_rows, n_codes, size
                    code = table.slots[slot] = np.int32(size)
                    table.keys[size] = key
                    _add_name(table, size, text, start, stop)
                    size += 1
                rows.indices[unsigned(n_codes)] = code
                n_codes += 1
            # Without a branch: a line's end is overwritten until its last token.
            rows.indptr[unsigned(n_rows + 1)] = n_codes
            n_rows += text[unsigned(end)] == _NEWLINE
            position = end + 1
            ends &= ends - unsigned(1)
    return position, n_rows, n_codes, size


@routine
def _token_ends(text: Bytes, block: int, separators: tuple[int, ...]) -> int:
    ends: int = positions_of(text, block, _NEWLINE)
    for separator in separators:
        ends |= positions_of(text, block, separator)
    return ends


@routine
def _look_ahead(text: Bytes, block: int, separators: tuple[int, ...], table: _HashTable) -> None:
    """Fetch into cache the keys of the tokens two blocks on, and the slots of those four on."""
    for lead in range(2, 5, 2):
        ahead = block + lead * SCAN_BYTES
        if ahead + 3 * SCAN_BYTES > len(text):
            return
        ends = _token_ends(text, ahead, separators)
        beyond = (
            ahead + SCAN_BYTES + trailing_zeros(_token_ends(text, ahead + SCAN_BYTES, separators))
        )
        while ends:
            start = ahead + trailing_zeros(ends) + 1
            ends &= ends - unsigned(1)
            stop = ahead + trailing_zeros(ends) if ends else beyond
            slot = _first_slot(table, _key(text, start, max(stop, start + 1)))
            if lead == 2:
                prefetch(table.keys, max(table.slots[slot], 0))
            else:
                prefetch(table.slots, slot)


@routine
def _first_slot(table: _HashTable, key: int) -> int:
    return (key * _MIXER) >> unsigned(64 - trailing_zeros(len(table.slots)))


@routine
def _is_blank(byte: int) -> bool:
    return byte <= _SPACE and (byte == _SPACE or byte == _RETURN or byte == _TAB)  # noqa: SIM109


@routine
def _trimmed(text: Bytes, start: int, stop: int) -> tuple[int, int]:
    while start < stop and _is_blank(text[unsigned(stop - 1)]):
        stop -= 1
    while start < stop and _is_blank(text[unsigned(start)]):
        start += 1
    return start, stop


@routine
def _key(text: Bytes, start: int, stop: int) -> int:
    """A short token's bytes; or a hash that ends in a zero byte, as no short token does."""
    key: int = word_at(text, start)
    if stop - start <= 8:
        return key & (~unsigned(0) >> unsigned(64 - 8 * (stop - start)))
    while start < stop - 8:
        start = min(start + 8, stop - 8)
        key *= _MIXER
        key ^= (key >> unsigned(32)) ^ word_at(text, start)
    return (key * _MIXER) & ~unsigned(255)


@routine
def _find(table: _HashTable, key: int, text: Bytes, start: int, stop: int) -> int:
    """The token's slot, or the empty one where it belongs."""
    slot = _first_slot(table, key)
    while table.slots[slot] >= 0:
        code = unsigned32(table.slots[slot])
        if table.keys[code] == key and (
            stop - start <= 8 or _is_named(table, int(code), text, start, stop)
        ):
            break
        slot = (slot + unsigned(1)) & unsigned(len(table.slots) - 1)
    return slot


@routine
def _is_named(table: _HashTable, code: int, text: Bytes, start: int, stop: int) -> bool:
    """Whether a token longer than 8 bytes is the one with this code."""
    name, length = table.starts[code], stop - start
    if table.starts[code + 1] - name != length + 1:
        return False
    i = 0
    while i < length - 8 and word_at(table.names, name + i) == word_at(text, start + i):
        i += 8
    last = word_at(table.names, name + length - 8) == word_at(text, stop - 8)
    return i >= length - 8 and bool(last)


@routine
def _add_name(table: Out[_HashTable], code: int, text: Bytes, start: int, stop: int) -> None:
    end = table.starts[code]
    while start < stop:
        table.names[end] = text[start]
        start, end = start + 1, end + 1
    table.names[end] = _NEWLINE
    table.starts[code + 1] = end + 1
