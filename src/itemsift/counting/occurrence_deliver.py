"""LCM's occurrence deliver: a pass over the records of a first item, which wins on sparse data."""

from typing import NamedTuple

from itemsift.arrays import Codes, Int32s, Out, Ranks, Words
from itemsift.counting.candidates import Candidates, Counted, ItemList, emit
from itemsift.kernels.bitmaps import clear, set_bit
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import (
    SCAN_WIDTH,
    at_least,
    equal_to,
    fill,
    load,
    prefetch,
    store,
    trailing_zeros,
)

GATHERED_AT_ONCE = 2048
_AHEAD = 12  # records


class Records(NamedTuple):
    """The records as lists of items, cut down to a window of ranks."""

    rows: CSR  # `last` minus each rank, ascending; no final start, but SCAN_WIDTH spare values
    last: int
    covers: CSR  # by code
    order: Codes  # by rank


class Gathered(NamedTuple):
    """Room for GATHERED_AT_ONCE entries of records, and then for one more record."""

    entries: Int32s
    positions: Int32s  # of their records in the cover


@routine
def cover_of(records: Records, item: int) -> tuple[int, int]:
    code = records.order[item]
    return records.covers.indptr[code], records.covers.indptr[code + 1]


@routine
def _gather(records: Records, item: int, done: int, into: Out[Gathered]) -> tuple[int, int]:
    """Copy what follows the item in its next few records. Returns (records done, entries).

    Whole vectors are copied, so the length of a record seldom costs a mispredicted branch.
    """
    start, stop = cover_of(records, item)
    rows, cover, own, n = records.rows, records.covers.indices, records.last - item, 0
    while start + done < stop and n < GATHERED_AT_ONCE:
        at = start + done
        prefetch(rows.indptr, cover[unsigned(min(at + 2 * _AHEAD, stop - 1))])
        prefetch(rows.indices, rows.indptr[unsigned32(cover[unsigned(min(at + _AHEAD, stop - 1))])])
        entry = rows.indptr[unsigned32(cover[unsigned(at)])]
        before = SCAN_WIDTH
        while before == SCAN_WIDTH:
            store(into.entries, n, load(rows.indices, entry))
            store(into.positions, n, fill(done | done << 32))
            before = trailing_zeros(equal_to(rows.indices, entry, own) | 1 << SCAN_WIDTH)
            n, entry = n + before, entry + SCAN_WIDTH
        done += 1
    return done, n


@routine
def project(
    records: Records,
    first: int,
    found: Out[ItemList],
    n_items: int,
    gathered: Out[Gathered],
    words: Out[Words],
    width: int,
) -> None:
    """Write bitmaps of the listed items over the records of `first`, after one for all others."""
    clear(words, 0, (n_items + 1) * width)
    for i in range(n_items):
        found.listed[found.items[i]] = i + 1
    (start, stop), done = cover_of(records, first), wide(0)
    while done < stop - start:
        done, n = _gather(records, first, done, gathered)
        for i in range(n):
            bitmap = found.listed[unsigned(records.last - gathered.entries[i])]
            set_bit(words, bitmap * width, gathered.positions[i])
    for i in range(n_items):
        found.listed[found.items[i]] = 0


@routine
def _sort(values: Out[Ranks], length: int) -> None:
    """Shell sort."""
    gap = length
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, length):
            value = values[i]
            while i >= gap and values[i - gap] > value:
                values[i] = values[i - gap]
                i -= gap
            values[i] = value


@routine
def _tally(records: Records, item: int, gathered: Out[Gathered], tallies: Out[Int32s]) -> int:
    """Count the items that follow this one in its records. Returns the sum of the tallies."""
    (start, stop), done, n_entries = cover_of(records, item), wide(0), 0
    while done < stop - start:
        done, n = _gather(records, item, done, gathered)
        for i in range(n):
            tallies[unsigned(records.last - gathered.entries[i])] += 1
        n_entries += n
    return n_entries


@routine
def _collect(
    records: Records, item: int, least: int, gathered: Out[Gathered], found: Out[ItemList]
) -> int:
    """List the items whose tallies reach `least`, which are negated; zero the rest."""
    (start, stop), done, n_found = cover_of(records, item), wide(0), 0
    while done < stop - start:
        done, n = _gather(records, item, done, gathered)
        for i in range(n):
            other = unsigned(records.last - gathered.entries[i])
            tally = found.listed[other]
            found.listed[other] = -tally if tally >= least else min(tally, 0)
            found.items[unsigned(n_found)] = other
            n_found += tally >= least
    _sort(found.items, n_found)
    return n_found


@kernel
def count_pairs(
    records: Records,
    candidates: Candidates,
    first: int,
    found: Out[ItemList],
    gathered: Out[Gathered],
    counted: Out[Counted],
) -> tuple[int, int]:
    """Count from parent `first` while there is room. Returns the next parent and the length."""
    tallies, n = found.listed, wide(0)
    for parent in range(first, len(candidates.parents)):
        item, least = candidates.parents[parent, 0], candidates.min_counts[parent]
        low = candidates.tails[candidates.starts[parent]]
        high = low + candidates.stops[parent] - candidates.starts[parent]
        if n + high - low >= len(counted.items):
            return parent, int(n)
        if 2 * SCAN_WIDTH * _tally(records, item, gathered, tallies) > records.last - item:
            for block in range(item + 1, records.last + 1, SCAN_WIDTH):
                hits = at_least(tallies, block, least)
                while hits:
                    other = block + trailing_zeros(hits)
                    n = emit(
                        counted, n, parent, other, tallies[other] * (low <= other < high), least
                    )
                    hits &= hits - 1
                store(tallies, block, fill(0))
        else:  # so few items occur that a second pass is quicker than a scan
            for other in found.items[: _collect(records, item, least, gathered, found)]:
                n = emit(counted, n, parent, other, -tallies[other] * (low <= other < high), least)
                tallies[other] = 0
    return len(candidates.parents), int(n)
