"""Counting candidates as Eclat does, on vertical bitmaps, with MAFIA's projection.

The parents are walked as a tree. At each depth there is a *mask*, the records that hold the prefix
so far, and a *frame*, the bitmaps of the items. Where much work lies under a prefix, the bitmaps
are projected onto its records, which starts a new and narrower frame. Sparse data has no bitmaps
to start from: there, each branch's first frame comes from occurrence deliver.
"""

from typing import NamedTuple

from itemsift.arrays import Int64s, Out, UInt32s, Words
from itemsift.counting.candidates import Candidates, Counted, ItemList, list_items, run_end
from itemsift.counting.intersection import Frame, count_tails
from itemsift.counting.occurrence_deliver import Gathered, Records, cover_of, project
from itemsift.kernels.bitmaps import Mask, compress, prepare_compress, words_for
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import LANES, fill, load, nonzero_lanes, popcount, store, total

COMPRESS_COST = 24  # of a block, in counts of a block

# The columns of Workspace.levels, which has a row for the empty prefix and for each longer one.
FRAME, WIDTH, MASK, N_LIVE, FREE, RUN_END = LEVEL_COLUMNS = range(6)


class Workspace(NamedTuple):
    """Frame 0 lies in the caller's bitmaps; the masks and the other frames lie in `words`."""

    words: Words
    levels: Int64s
    live: Int64s  # by level, its mask's live blocks
    offsets: Int64s  # by [frame, item], where its bitmap starts
    moves: Words
    found: ItemList
    gathered: Gathered
    sums: UInt32s


@routine
def _start_frame(
    space: Out[Workspace], depth: int, frame: int, width: int, mask: int, free: int
) -> None:
    """Give a level a frame of its own, and a mask that holds all of the frame's records."""
    level = space.levels[depth]
    level[FRAME], level[WIDTH], level[MASK], level[FREE] = frame, width, mask, free
    level[N_LIVE] = width // LANES
    for block in range(width // LANES):
        store(space.words, mask + block * LANES, fill(-1))
        space.live[depth, block] = block * LANES


@routine
def _descend(space: Out[Workspace], depth: int, source: Words, item: int) -> int:
    """Make the next level's mask, with one more item. Returns its count."""
    outer, level, words = space.levels[depth], space.levels[depth + 1], space.words
    start, within, mask = space.offsets[outer[FRAME], item], outer[MASK], outer[FREE]
    outer_live, live, ones, n_live = space.live[depth], space.live[depth + 1], fill(0), 0
    for block in range(outer[N_LIVE]):
        live[unsigned(n_live)] = word = outer_live[block]
        bits = load(words, within + word) & load(source, start + word)
        store(words, mask + word, bits)
        ones += popcount(bits)
        n_live += nonzero_lanes(bits) != 0
    level[FRAME], level[WIDTH], level[MASK] = outer[FRAME], outer[WIDTH], mask
    level[N_LIVE], level[FREE] = n_live, mask + outer[WIDTH]
    return int(total(ones))


@routine
def _narrow(
    space: Out[Workspace],
    depth: int,
    source: Words,
    candidates: Candidates,
    parent: int,
    count: int,
) -> None:
    """Start a frame over the `count` records of this level, if that saves time and fits."""
    level = space.levels[depth]
    frame, width, narrower = level[FRAME], level[N_LIVE] * LANES, words_for(count)
    level[RUN_END], work = run_end(candidates, parent, space.levels[depth - 1, RUN_END], depth - 1)
    saving, cost_each = work * (width - narrower), COMPRESS_COST * (width + LANES)
    if saving < 16 * cost_each:
        return
    n_items = list_items(candidates, parent, level[RUN_END], depth, space.found)
    free = level[FREE] + n_items * narrower
    headroom = len(space.levels) * (width + 2 * LANES)
    if saving < (n_items + 4) * cost_each or free + headroom > len(space.words):
        return
    mask = Mask(space.words, level[MASK], space.live[depth], level[N_LIVE])
    prepare_compress(mask, space.moves)
    for i in range(n_items):
        item, target = space.found.items[i], level[FREE] + i * narrower
        compress(source, space.offsets[frame, item], mask, space.moves, target)
        space.offsets[frame + 1, item] = target
    _start_frame(space, depth, frame + 1, narrower, level[MASK], free)


@routine
def _project(space: Out[Workspace], records: Records, candidates: Candidates, parent: int) -> None:
    """Start a branch with a frame over the records of its first item."""
    first, depth, frame = candidates.parents[parent, 0], wide(1), wide(1)
    start, stop = cover_of(records, first)
    width = words_for(stop - start)
    end, _ = run_end(candidates, parent, len(candidates.parents), depth - 1)
    n_items = list_items(candidates, parent, end, depth, space.found)
    project(records, first, space.found, n_items, space.gathered, space.words, width)
    for i in range(n_items):
        space.offsets[frame, space.found.items[i]] = (i + 1) * width
    _start_frame(space, depth, frame, width, wide(0), (n_items + 1) * width)
    space.levels[depth, RUN_END] = end


@kernel
def count_extensions(
    bitmaps: Words,
    width: int,
    records: Records,
    candidates: Candidates,
    space: Out[Workspace],
    counted: Out[Counted],
) -> int:
    """Count from the bitmaps or, if their width is 0, the records. Returns the number counted."""
    parents, words, levels = candidates.parents, space.words, space.levels
    size, n = parents.shape[1], wide(0)
    zero = wide(0)
    _start_frame(space, zero, zero, width, zero, width)
    levels[0, RUN_END] = len(parents)
    for parent in range(len(parents)):
        same = 0
        while parent and same < size - 1 and parents[parent, same] == parents[parent - 1, same]:
            same += 1
        if width == 0 and same == 0:
            _project(space, records, candidates, parent)
            same = 1
        for depth in range(same, size):
            source = words if levels[depth, FRAME] else bitmaps
            count = _descend(space, depth, source, parents[parent, depth])
            if depth < size - 1 and levels[depth + 1, N_LIVE] > 1:
                _narrow(space, depth + 1, source, candidates, parent, count)
        level = levels[size]
        mask = Mask(words, level[MASK], space.live[size], level[N_LIVE])
        frame = Frame(words if level[FRAME] else bitmaps, space.offsets[level[FRAME]])
        n = count_tails(mask, frame, candidates, parent, space.sums, counted, n)
    return int(n)
