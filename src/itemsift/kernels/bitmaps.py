"""Vertical bitmaps of records, and their projection by the compress of Warren's Hacker's Delight.

A bitmap is a whole number of blocks within a flat array of words.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Int64s, Out, Words
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import BLOCK_BITS, LANES, fill, load, popcount, store

COMPRESS_STEPS = 6  # a bit moves by up to 63 places, in steps of 1, 2, 4, ... 32


def aligned_words(length: int) -> Words:
    """Uninitialised words that start on a cache line, so that no block straddles two."""
    padded = np.empty(length + LANES, np.uint64)
    start = -padded.ctypes.data % 64 // 8
    return padded[start : start + length]


@routine
def words_for(n_bits: int) -> int:
    return (n_bits + BLOCK_BITS - 1) // BLOCK_BITS * LANES


@routine
def clear(words: Out[Words], start: int, length: int) -> None:
    for word in range(start, start + length, LANES):
        store(words, word, fill(0))


@routine
def set_bit(words: Out[Words], start: int, position: int) -> None:
    words[unsigned(start + (position >> 6))] |= unsigned(1) << unsigned(position & 63)


@kernel
def pack(covers: CSR, rows: Int64s, positions: Int64s, words: Out[Words], width: int) -> None:
    """Write the covers' rows as bitmaps, one after another. `positions` reorders any records."""
    for place in range(len(rows)):
        clear(words, place * width, width)
        for i in range(covers.indptr[rows[place]], covers.indptr[rows[place] + 1]):
            record = covers.indices[unsigned(i)]
            set_bit(words, place * width, positions[record] if len(positions) else record)


class Mask(NamedTuple):
    """A bitmap of which only some blocks have bits. The others are never read or written."""

    words: Words
    start: int
    live: Int64s  # where those blocks are, from `start`
    n_live: int


@routine
def prepare_compress(mask: Mask, moves: Out[Words]) -> None:
    """Work out, for `compress`, which bits move by 1, 2, 4, ... to close a mask's gaps."""
    for block in range(mask.n_live):
        kept = load(mask.words, mask.start + mask.live[block])
        gaps = (kept ^ fill(-1)) << 1
        for step in range(COMPRESS_STEPS):
            odd = gaps  # becomes the bits with an odd number of gaps at or below them
            for shift in range(COMPRESS_STEPS):
                odd ^= odd << (1 << shift)
            moving = odd & kept
            store(moves, (block * COMPRESS_STEPS + step) * LANES, moving)
            kept = (kept ^ moving) | (moving >> (1 << step))
            gaps &= odd ^ fill(-1)


@routine
def compress(source: Words, start: int, mask: Out[Mask], moves: Words, target: int) -> None:
    """Write to the mask's words, at `target`, only those bits of a bitmap that the mask has.

    It needs room there for the live blocks and two more.
    """
    words, spill = mask.words, target + LANES  # words are compressed one by one, and then joined
    for block in range(mask.n_live):
        bits = load(source, start + mask.live[block]) & load(words, mask.start + mask.live[block])
        for step in range(COMPRESS_STEPS):
            moving = bits & load(moves, (block * COMPRESS_STEPS + step) * LANES)
            bits = (bits ^ moving) | (moving >> (1 << step))
        store(words, spill + block * LANES, bits)
    pending, used = unsigned(0), unsigned(0)
    for block in range(mask.n_live):
        for lane in range(LANES):
            piece = words[unsigned(spill + block * LANES + lane)]
            words[unsigned(target)] = pending = pending | piece << used
            overflow = piece >> unsigned(1) >> (unsigned(63) - used)
            used += unsigned(popcount(words[unsigned(mask.start + mask.live[block] + lane)]))
            full = used >> unsigned(6)
            pending = overflow if full else pending
            target, used = target + wide(full), used & unsigned(63)
    words[unsigned(target)] = pending
    store(words, target + 1, fill(0))
