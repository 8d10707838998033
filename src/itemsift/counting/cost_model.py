"""The cost model that chooses, for a batch, between bitmaps and occurrence deliver."""

from typing import NamedTuple

from itemsift.arrays import Counts, Out
from itemsift.counting.candidates import Candidates, ItemList, list_items, run_end
from itemsift.counting.eclat import COMPRESS_COST
from itemsift.kernels.bitmaps import words_for
from itemsift.kernels.jit import kernel
from itemsift.kernels.simd import LANES

# Rough costs, in counts of a block.
PER_RECORD, PER_OCCURRENCE = 10, 1.3


class BatchCost(NamedTuple):
    lowest: int  # the ranks in use lie in lowest:stop
    stop: int
    n_candidates: int
    projection_words: int  # the most that occurrence deliver needs for one branch
    bitmap_cost: float
    delivery_cost: float


@kernel
def estimate_cost(
    candidates: Candidates, occurrences: Counts, n_records: int
) -> tuple[int, int, int, int, float, float]:
    """A `BatchCost`. `occurrences[r]` is the sum of the counts of the ranks below r."""
    parents = candidates.parents
    size, blocks = parents.shape[1], words_for(n_records) // LANES
    lowest, stop, n_candidates, projection_words = len(occurrences), 0, 0, 0
    bitmap_cost = delivery_cost = 0.0
    parent = 0
    while parent < len(parents):
        end, work = run_end(candidates, parent, len(parents), 0)
        first, beyond = parents[parent, 0], 0
        for row in range(parent, end):
            beyond = max(beyond, candidates.tails[candidates.stops[row] - 1] + 1)
        count = occurrences[first + 1] - occurrences[first]
        n_items = min(beyond - first, work + size * (end - parent))
        row_length = (occurrences[beyond] - occurrences[first + 1]) / n_records
        delivery_cost += count * (PER_RECORD + PER_OCCURRENCE * row_length)
        if size == 1:
            bitmap_cost += work * (blocks + 2)
        else:
            narrowed = work * words_for(count) / LANES
            delivery_cost += narrowed
            bitmap_cost += min(work * blocks, narrowed + n_items * blocks * COMPRESS_COST)
            projection_words = max(projection_words, (n_items + 1) * words_for(count))
        lowest, stop = min(lowest, first), max(stop, beyond)
        n_candidates += work
        parent = end
    bitmap_cost += min(stop - lowest, n_candidates) * blocks * 4  # a share of packing them
    return lowest, stop, n_candidates, projection_words, bitmap_cost, delivery_cost


@kernel
def list_all_items(candidates: Candidates, found: Out[ItemList]) -> int:
    return list_items(candidates, 0, len(candidates.parents), 0, found)
