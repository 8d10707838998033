"""Counting candidates by AND and popcount.

The parents are walked as a tree. At each depth there is a *mask*, the records that hold the prefix
so far, and a *frame*, the bitmaps of the items. Where much work lies under a prefix, the bitmaps
are squeezed down to its records, which starts a new and narrower frame. Sparse data has no bitmaps
to start from: there, each branch's first frame comes from walking its records.
"""

from typing import Any, NamedTuple

import numpy as np

from itemsift.arrays import Ints, Words
from itemsift.kernels.bitmaps import prepare_squeeze, squeeze, words_for
from itemsift.kernels.candidates import Candidates, Counted, ItemList, emit, list_items, run_end
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import (
    LANES,
    at_least,
    fill,
    fold,
    load,
    popcount,
    store,
    total,
    trailing_zeros,
)
from itemsift.kernels.walking import Gathered, Records, cover_of, project

SQUEEZE_COST = 24  # of a block, in counts of a block

# The columns of Workspace.levels, which has a row for the empty prefix and for each longer one.
FRAME, WIDTH, MASK, FREE, RUN_END = range(5)


class Workspace(NamedTuple):
    """Frame 0 lies in the caller's bitmaps; the masks and the other frames lie in `words`."""

    words: Words
    moves: Words
    offsets: Ints  # by [frame, item], where its bitmap starts
    levels: Ints
    found: ItemList
    gathered: Gathered
    sums: Ints  # uint32, a block long


class Parent(NamedTuple):
    """The records of one parent, and the frame that its tails are counted in."""

    words: Words
    mask: int
    width: int
    source: Words
    offsets: Ints  # by item


@routine
def _count_two(parent: Parent, first: int, second: int) -> Any:
    """The counts with two items, lane by lane, in the low and high halves of each word."""
    at_first, at_second = parent.offsets[np.uint32(first)], parent.offsets[np.uint32(second)]
    with_first, with_second, word = fill(0), fill(0), 0
    while word < parent.width:
        bits = load(parent.words, parent.mask + word)
        with_first += popcount(bits & load(parent.source, at_first + word))
        with_second += popcount(bits & load(parent.source, at_second + word))
        word += LANES
    return with_first + (with_second << 32)


@routine
def _count_tails(
    parent: Parent, candidates: Candidates, row: int, sums: Ints, counted: Counted, n: int
) -> int:
    tails, least = candidates.tails[candidates.starts[row] :], candidates.min_counts[row]
    n_tails, done = candidates.stops[row] - candidates.starts[row], 0
    while done + 8 <= n_tails:
        eight = tails[np.uint64(done) :]
        front = fold(_count_two(parent, eight[0], eight[1]), _count_two(parent, eight[2], eight[3]))
        back = fold(_count_two(parent, eight[4], eight[5]), _count_two(parent, eight[6], eight[7]))
        halves = fold(front, back)
        store(sums, 0, fold(halves, halves))
        hits = at_least(sums, 0, least) & 0xFF
        while hits:
            lane = np.uint64(trailing_zeros(hits))
            n = emit(counted, n, row, eight[lane], sums[lane], least)
            hits &= hits - 1
        done += 8
    while done < n_tails:
        first, second = tails[np.uint64(done)], tails[np.uint64(min(done + 1, n_tails - 1))]
        both = total(_count_two(parent, first, second))
        n = emit(counted, n, row, first, both & 0xFFFFFFFF, least)
        n = emit(counted, n, row, second, (both >> 32 & 0xFFFFFFFF) * (first != second), least)
        done += 2
    return n


@routine
def _fill_ones(words: Words, start: int, width: int) -> None:
    for word in range(start, start + width, LANES):
        store(words, word, fill(-1))


@routine
def _narrow(
    source: Words, candidates: Candidates, parent: int, depth: int, count: int, space: Workspace
) -> None:
    """Start a frame over the `count` records of this prefix, if that saves time and fits."""
    outer, level = space.levels[depth], space.levels[depth + 1]
    frame, width, narrower = outer[FRAME], outer[WIDTH], words_for(count)
    level[RUN_END], work = run_end(candidates, parent, outer[RUN_END], depth)
    saving, cost_each = work * (width - narrower), SQUEEZE_COST * (width + LANES)
    if saving < 16 * cost_each:
        return
    n_items = list_items(candidates, parent, level[RUN_END], depth + 1, space.found)
    free = level[FREE] + n_items * narrower
    headroom = len(space.levels) * (width + 2 * LANES)
    if saving < (n_items + 4) * cost_each or free + headroom > len(space.words):
        return
    prepare_squeeze(space.words, level[MASK], width, space.moves)
    for i in range(n_items):
        item, target = space.found.items[i], level[FREE] + i * narrower
        start = space.offsets[frame, item]
        squeeze(source, start, space.words, level[MASK], width, space.moves, target)
        space.offsets[frame + 1, item] = target
    _fill_ones(space.words, level[MASK], narrower)
    level[FRAME], level[WIDTH], level[FREE] = frame + 1, narrower, free


@routine
def _project(records: Records, candidates: Candidates, parent: int, space: Workspace) -> None:
    """Start a branch with a frame over the records of its first item."""
    first, level = candidates.parents[parent, 0], space.levels[1]
    start, stop = cover_of(records, first)
    width = words_for(stop - start)
    level[RUN_END], _ = run_end(candidates, parent, len(candidates.parents), 0)
    n_items = list_items(candidates, parent, level[RUN_END], 1, space.found)
    project(records, first, space.found, n_items, space.gathered, space.words, width)
    for i in range(n_items):
        space.offsets[1, space.found.items[i]] = (i + 1) * width
    _fill_ones(space.words, 0, width)
    level[FRAME], level[WIDTH], level[MASK], level[FREE] = 1, width, 0, (n_items + 1) * width


@kernel
def count_extensions(
    bitmaps: Words,
    width: int,
    records: Records,
    candidates: Candidates,
    space: Workspace,
    counted: Counted,
) -> int:
    """Count from the bitmaps or, if their width is 0, the records. Returns the number counted."""
    parents, words, levels = candidates.parents, space.words, space.levels
    size, walking, n = parents.shape[1], width == 0, 0
    _fill_ones(words, 0, width)
    top = levels[0]
    top[FRAME], top[WIDTH], top[MASK], top[FREE], top[RUN_END] = 0, width, 0, width, len(parents)
    for parent in range(len(parents)):
        same = 0
        while parent and same < size - 1 and parents[parent, same] == parents[parent - 1, same]:
            same += 1
        if walking and same == 0:
            _project(records, candidates, parent, space)
            same = 1
        for depth in range(same, size):
            outer, level = levels[depth], levels[depth + 1]
            frame, width, within, mask = outer[FRAME], outer[WIDTH], outer[MASK], outer[FREE]
            source = words if frame else bitmaps
            start, ones, word = space.offsets[frame, parents[parent, depth]], fill(0), 0
            while word < width:
                bits = load(words, within + word) & load(source, start + word)
                store(words, mask + word, bits)
                ones += popcount(bits)
                word += LANES
            level[FRAME], level[WIDTH], level[MASK], level[FREE] = frame, width, mask, mask + width
            if depth < size - 1 and width > LANES:
                _narrow(source, candidates, parent, depth, total(ones), space)
        frame, width, mask = levels[size, FRAME], levels[size, WIDTH], levels[size, MASK]
        held = Parent(words, mask, width, words if frame else bitmaps, space.offsets[frame])
        n = _count_tails(held, candidates, parent, space.sums, counted, n)
    return n
