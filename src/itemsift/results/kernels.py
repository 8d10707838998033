"""Loops behind the exports: enumeration sort, hashing with linear probing, and a gather of text."""

from typing import NamedTuple

from itemsift.arrays import Bytes, Int32s, Int64s, Out
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import (
    LANES,
    SCAN_WIDTH,
    SHORT_COPY,
    at_least,
    copy_short,
    load,
    popcount,
    store,
    trailing_zeros,
)

STRIDE = 8 * LANES  # bytes that are copied at once
_SPACE, _NEWLINE = b" \n"
_MIXER = 0x2545F4914F6CDD1D


class Texts(NamedTuple):
    """Text `i` is `data[bounds[i]:bounds[i + 1]]`. STRIDE spare bytes follow the last."""

    bounds: Int64s
    data: Bytes
    longest: int


@kernel
def sort_rows(
    rows: CSR, new: Int32s, longest: int, spare: Out[Int32s], ranked: Out[Int32s]
) -> None:
    """Give the rows their `new` values, which are distinct within each, in ascending order.

    Rows above the `longest` are left unsorted. `spare` has SCAN_WIDTH entries more than the rows.
    """
    for i in range(len(ranked)):
        spare[i] = ranked[i] = new[unsigned32(rows.indices[i])]
    for row in range(len(rows.indptr) - 1):
        start, stop = rows.indptr[row], rows.indptr[row + 1]
        if stop - start <= SCAN_WIDTH:
            inside = (1 << stop - start) - 1
            for i in range(start, stop):
                value = spare[unsigned(i)]
                ranked[unsigned(stop - popcount(at_least(spare, start, value) & inside))] = value
        elif stop - start <= longest:
            for i in range(start, stop):
                value, place = spare[unsigned(i)], stop
                for first in range(start, stop, SCAN_WIDTH):
                    inside = (1 << min(stop - first, SCAN_WIDTH)) - 1
                    place -= popcount(at_least(spare, first, value) & inside)
                ranked[unsigned(place)] = value


@kernel
def sort_small_rows(rows: CSR, new: Int32s, ranked: Out[Int32s]) -> None:
    """As `sort_rows`, for new values below 64, which sort themselves as the bits of a word."""
    for row in range(len(rows.indptr) - 1):
        bits = 0
        for i in range(rows.indptr[row], rows.indptr[row + 1]):
            bits |= 1 << new[unsigned32(rows.indices[unsigned(i)])]
        for i in range(rows.indptr[row], rows.indptr[row + 1]):
            ranked[unsigned(i)], bits = trailing_zeros(bits), bits & (bits - 1)


@kernel
def number_rows(bits: Int64s, slots: Out[Int32s], numbers: Out[Int32s], firsts: Out[Int32s]) -> int:
    """Number the distinct rows of `bits`, [column, row], and list the first of each.

    `slots`, a power of two of them, come filled with -1. Returns how many are distinct.
    """
    n, last_slot = 0, len(slots) - 1
    for row in range(len(numbers)):
        key = 0
        for column in range(len(bits)):
            key = (key ^ key >> 29 ^ bits[column, row] ^ bits[column, row] >> 32) * _MIXER
        slot, differs = key >> 36, True
        while differs:
            slot = (slot + 1) & last_slot
            if slots[unsigned(slot)] < 0:
                slots[slot], firsts[n], n = n, row, n + 1
            number, differs = slots[unsigned(slot)], False
            for column in range(len(bits)):
                differs |= bits[column, unsigned32(firsts[unsigned32(number)])] != bits[column, row]
        numbers[row] = number
    return n


@routine
def _append(texts: Texts, number: int, output: Out[Bytes], end: int) -> int:
    start = texts.bounds[unsigned32(number)]
    length = texts.bounds[unsigned32(number + 1)] - start
    if end + length + STRIDE <= len(output):
        store(output, end, load(texts.data, start))
        offset = STRIDE
        while offset < length:
            store(output, end + offset, load(texts.data, start + offset))
            offset += STRIDE
    return int(end + length)


@routine
def _append_all(
    names: Texts, numbers: Int32s, start: int, stop: int, output: Out[Bytes], end: int
) -> int:
    if names.longest > STRIDE or end + STRIDE * (stop - start) > len(output):
        for i in range(unsigned(start), unsigned(stop)):
            end = _append(names, numbers[i], output, end)
        return end
    for i in range(unsigned(start), unsigned(stop)):
        number = unsigned(unsigned32(numbers[i]))
        first, last = names.bounds[number], names.bounds[number + unsigned(1)]
        if names.longest <= SHORT_COPY:
            copy_short(names.data, first, output, end)
        else:
            store(output, end, load(names.data, first))
        end += last - first
    return end


@kernel
def gather_text(
    picks: Int32s, texts: Texts, lists: CSR, names: Texts, gap: int, trim: bool, output: Out[Bytes]
) -> int:
    """Write what `picks`, [field, line], names: one of the texts, or for ~r the list in row r.

    A list is its `names`, less the `gap` bytes that end the last. With `trim`, a newline takes the
    place of each line's final spaces. Returns the length. If that leaves less than STRIDE bytes
    of `output`, it is an upper bound, and the text is not whole.
    """
    end = wide(0)
    for line in range(picks.shape[1]):
        for field in range(len(picks)):
            pick = picks[field, line]
            if pick >= 0:
                end = _append(texts, pick, output, end)
                continue
            start, stop = lists.indptr[unsigned32(~pick)], lists.indptr[unsigned32(-pick)]
            end = _append_all(names, lists.indices, start, stop, output, end)
            if end + STRIDE <= len(output) and stop > start:
                end -= gap
        if trim and end + STRIDE <= len(output):
            while end and output[end - 1] == _SPACE:
                end -= 1
            output[end] = _NEWLINE
        end += trim
    return end
