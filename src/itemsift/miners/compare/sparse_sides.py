"""The sums of each side of each contrast: a sampled sparse product, with no tables.

The weights of all the contrasts come from one share for each group and set of alike strata. So a
pair's excess is summed by group and by set, and a group's rest is the whole less its own part.
"""

from typing import NamedTuple

from itemsift.arrays import Codes, Floats, Int32s, Out
from itemsift.counting.margins import StratumCounts
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.margin_matrix import MarginMatrix


class SideWeights(NamedTuple):
    groups: Int32s  # by stratum
    alike: Int32s  # by stratum, its set
    own_shares: Floats  # by stratum, that of its group in its set
    of_count: Floats  # by stratum, what a pair's count adds to its excess
    of_product: Floats  # and what the product of its items' counts takes away
    shares: Floats  # [contrast, set]
    sides: Floats  # [contrast, stratum, side]
    items: Floats  # [code, contrast, side]: the item's weighted count
    sizes: Floats  # [contrast, side]
    spreads: Floats  # [contrast, side]


class SideRoom(NamedTuple):
    first: Floats  # by stratum, the first item's count times `of_product`
    counts: Floats  # by stratum, the pair's count times `of_count`
    by_group: Floats  # [group, plain or times its share], the excess
    by_set: Floats
    last_pair: Int32s  # by set, the last pair to have it
    sets: Int32s  # the pair's, with three entries to spare
    excesses: Floats  # beside those


@routine
def _scatter(
    weights: SideWeights, margins: MarginMatrix, item: int, on: float, room: Out[SideRoom]
) -> None:
    for i in range(margins.strata.indptr[item], margins.strata.indptr[item + 1]):
        t = unsigned32(margins.strata.indices[i])
        room.first[t] = on * margins.values[i] * weights.of_product[t]


@routine
def _sum_excess(
    weights: SideWeights, margins: MarginMatrix, pair: int, second: int, room: Out[SideRoom]
) -> int:
    """By group and by set, over the second item's strata. Returns the number of sets."""
    (indptr, strata), n = margins.strata, unsigned(0)
    group, plain, shared = unsigned32(0), 0.0, 0.0  # neighbours mostly have one group
    for i in range(unsigned(indptr[second]), unsigned(indptr[second + 1])):
        t = unsigned32(strata[i])
        if weights.groups[t] != group:
            room.by_group[group, 0], room.by_group[group, 1] = plain, shared
            group = unsigned32(weights.groups[t])
            plain, shared = room.by_group[group, 0], room.by_group[group, 1]
        alike, excess = (
            unsigned32(weights.alike[t]),
            room.counts[t] - room.first[t] * margins.values[i],
        )
        plain, shared = plain + excess, shared + excess * weights.own_shares[t]
        room.by_set[alike] += excess
        room.sets[n] = alike
        n += unsigned(room.last_pair[alike] != pair)
        room.last_pair[alike] = pair
    room.by_group[group, 0], room.by_group[group, 1] = plain, shared
    for place in range(n):
        alike = unsigned32(room.sets[place])
        room.excesses[place], room.by_set[alike] = room.by_set[alike], 0.0
    room.excesses[n] = room.excesses[n + unsigned(1)] = room.excesses[n + unsigned(2)] = 0.0
    return n


@routine
def _whole(shares: Floats, group: int, n_sets: int, room: SideRoom) -> float:
    """The excess of each set times the group's share. Four sums do not wait for each other."""
    a = b = c = d = 0.0
    sets, excesses = room.sets, room.excesses
    for start in range(0, wide(n_sets), 4):
        i, j, k, m = unsigned(start), unsigned(start + 1), unsigned(start + 2), unsigned(start + 3)
        a += excesses[i] * shares[group, unsigned32(sets[i])]
        b += excesses[j] * shares[group, unsigned32(sets[j])]
        c += excesses[k] * shares[group, unsigned32(sets[k])]
        d += excesses[m] * shares[group, unsigned32(sets[m])]
    return a + b + c + d


@kernel
def sum_sides(
    weights: SideWeights,
    margins: MarginMatrix,
    pairs: Codes,  # quickest if neighbours share their first item, and it is the commoner
    both: StratumCounts,
    room: Out[SideRoom],  # zeroed, but for `last_pair`
    sums: Out[Floats],  # [contrast, side, N_SUMS]
    places: Out[Int32s],
) -> int:
    n, n_contrasts, items = unsigned(0), len(weights.shares), weights.items
    for row in range(len(pairs)):
        y, z = unsigned32(pairs[row, 0]), unsigned32(pairs[row, 1])
        start, stop = unsigned(both.indptr[row]), unsigned(both.indptr[row + 1])
        if not row or pairs[row - 1, 0] != pairs[row, 0]:
            _scatter(weights, margins, pairs[max(row - 1, 0), 0], 0.0, room)
            _scatter(weights, margins, pairs[row, 0], 1.0, room)
        for i in range(start, stop):
            t = unsigned32(both.strata[i])
            room.counts[t] = both.counts[i] * weights.of_count[t]
        n_sets = _sum_excess(weights, margins, row, pairs[row, 1], room)
        for g in range(unsigned(n_contrasts)):
            if items[z, g, 0] * items[z, g, 1] * items[y, g, 0] * items[y, g, 1] > 0:
                own = rest = 0.0
                for i in range(start, stop):
                    t = unsigned32(both.strata[i])
                    own += both.counts[i] * weights.sides[g, t, 0]
                    rest += both.counts[i] * weights.sides[g, t, 1]
                sums[n, 0, 3], sums[n, 1, 3] = own, rest
                sums[n, 0, 4] = room.by_group[g, 0] - room.by_group[g, 1]
                sums[n, 1, 4] = _whole(weights.shares, g, n_sets, room) - room.by_group[g, 1]
                for side in range(2):
                    sums[n, side, 0], sums[n, side, 5] = (
                        weights.sizes[g, side],
                        weights.spreads[g, side],
                    )
                    sums[n, side, 1], sums[n, side, 2] = items[y, g, side], items[z, g, side]
                places[n] = row * n_contrasts + wide(g)
                n += unsigned(1)
            room.by_group[g, 0] = room.by_group[g, 1] = 0.0
        for i in range(start, stop):
            room.counts[unsigned32(both.strata[i])] = 0.0
    return n
