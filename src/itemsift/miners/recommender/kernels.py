"""Co-occurrence by Gustavson's sparse product, and scoring by term-at-a-time accumulation."""

import math
from typing import NamedTuple

from itemsift.arrays import Flags, Floats, Int32s, Int64s, Out, Ranks
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine


class Together(NamedTuple):
    """Pairs of items, with the number and the weight of the baskets that hold both."""

    firsts: Ranks
    seconds: Ranks
    counts: Int32s
    weights: Floats


class Links(NamedTuple):
    """By item, what it adds to the scores of others."""

    targets: CSR
    weights: Floats


class Scorer(NamedTuple):
    links: Links
    reasons: Links  # the links that may be cited
    base: Floats  # by rank, and falling: the score for an empty basket
    choices: Int32s  # by item, its column if a record has only one item of that; else -1


class Accumulator(NamedTuple):
    """By item, and all zero between baskets."""

    sums: Floats
    marks: Int32s
    touched: Ranks  # with one to spare
    settled: Flags  # by column


class Offered(NamedTuple):
    """By [basket, place], best first."""

    items: Ranks  # -1 if the basket leaves no more
    scores: Floats
    reasons: Int64s  # a place in `Scorer.reasons`, or -1


@kernel
def count_together(
    covers: CSR,
    baskets: CSR,
    weights: Floats,  # by basket
    first: int,
    stop: int,
    n_head: int,
    space: Out[Accumulator],
    found: Out[Together],
) -> tuple[int, int]:
    """Every pair of the first `n_head` items, and any other that is in two baskets or more.

    It takes the items from `first` while there is room. Returns the next, and the number of pairs.
    """
    n, (sums, counts, touched, _) = wide(0), space
    while first < stop and n + len(sums) <= len(found.counts):
        n_touched = wide(0)
        for i in range(covers.indptr[first], covers.indptr[first + 1]):
            basket = unsigned32(covers.indices[unsigned(i)])
            weight = weights[basket]
            for j in range(baskets.indptr[basket + 1] - 1, baskets.indptr[basket] - 1, -1):
                item = unsigned32(baskets.indices[unsigned(j)])
                if item <= first:
                    break
                touched[unsigned(n_touched)] = item
                n_touched += counts[item] == 0
                counts[item] += 1
                sums[item] += weight
        for i in range(n_touched):
            item, at = unsigned32(touched[unsigned(i)]), unsigned(n)
            found.firsts[at], found.seconds[at] = first, item
            found.counts[at], found.weights[at] = counts[item], sums[item]
            n += counts[item] > 1 or item < n_head
            counts[item], sums[item] = 0, 0.0
        first += 1
    return first, n


@routine
def _offer(scorer: Scorer, item: int, score: float, items: Out[Ranks], scores: Out[Floats]) -> None:
    """Insert it among the best. It takes the place of a worse item of its column."""
    place, column = len(items) - 1, scorer.choices[item]
    for other in range(len(items) if column >= 0 else 0):
        if items[other] >= 0 and scorer.choices[items[other]] == column:
            place = other
    if score < scores[place] or (score == scores[place] and item > items[place]):
        return
    while place and (
        score > scores[place - 1] or (score == scores[place - 1] and item < items[place - 1])
    ):
        items[place], scores[place] = items[place - 1], scores[place - 1]
        place -= 1
    items[place], scores[place] = item, score


@routine
def _is_settled(scorer: Scorer, item: int, settled: Flags) -> bool:
    return bool(scorer.choices[item] >= 0 and settled[scorer.choices[item]])


@routine
def _choose(
    scorer: Scorer, basket: Int32s, space: Out[Accumulator], items: Out[Ranks], scores: Out[Floats]
) -> None:
    (indptr, targets), (sums, marks, touched, settled) = scorer.links.targets, space
    n_touched, last = wide(0), len(items) - 1
    for item in basket:
        touched[n_touched], marks[item] = item, 1
        settled[scorer.choices[item]] = True
        n_touched += 1
    for item in basket:
        for i in range(unsigned(indptr[item]), unsigned(indptr[item + 1])):
            target = unsigned32(targets[i])
            touched[unsigned(n_touched)] = target
            n_touched += 1 - marks[target]
            marks[target] = 1
            sums[target] += scorer.links.weights[i]
    for i in range(unsigned(len(basket)), unsigned(n_touched)):
        target = unsigned32(touched[i])
        score = scorer.base[target] + sums[target]
        if score >= scores[last] and not _is_settled(scorer, wide(target), settled):
            _offer(scorer, wide(target), score, items, scores)
    for item in range(len(marks)):
        if scorer.base[item] < scores[last]:
            break
        if not marks[item] and not _is_settled(scorer, item, settled):
            _offer(scorer, item, scorer.base[item], items, scores)
    for i in range(unsigned(n_touched)):
        sums[unsigned32(touched[i])], marks[unsigned32(touched[i])] = 0.0, 0
    for item in basket:
        settled[scorer.choices[item]] = False


@routine
def _cite(
    reasons: Links, basket: Int32s, items: Ranks, places: Out[Int32s], cited: Out[Int64s]
) -> None:
    """For each item, the heaviest reason that starts in the basket."""
    indptr, targets = reasons.targets
    for place in range(len(items)):
        if items[place] >= 0:
            places[items[place]] = place + 1
    for item in basket:
        for i in range(indptr[item], indptr[item + 1]):
            place = places[unsigned32(targets[unsigned(i)])] - 1
            if place >= 0 and (
                cited[place] < 0 or reasons.weights[i] > reasons.weights[cited[place]]
            ):
                cited[place] = i
    for item in items:
        places[item] = 0


@kernel
def offer_items(
    scorer: Scorer, baskets: CSR, space: Out[Accumulator], offered: Out[Offered]
) -> None:
    for row in range(len(offered.items)):
        basket = baskets.indices[baskets.indptr[row] : baskets.indptr[row + 1]]
        items, scores, cited = offered.items[row], offered.scores[row], offered.reasons[row]
        for place in range(len(items)):
            items[place], scores[place], cited[place] = -1, -math.inf, -1
        _choose(scorer, basket, space, items, scores)
        _cite(scorer.reasons, basket, items, space.marks, cited)


@kernel
def keep_heaviest(pairs: CSR, sizes: Floats, heap: Out[Int32s], keep: Out[Flags]) -> None:
    """In each row of places in `sizes`, mark as many of the largest as the min-heap holds."""
    for row in range(len(pairs.indptr) - 1):
        start, stop = pairs.indptr[row], pairs.indptr[row + 1]
        n = min(len(heap), stop - start)
        for i in range(n):
            heap[i] = pairs.indices[start + i]
        for i in range(n // 2 - 1 if stop - start > n else -1, -1, -1):
            _sift_down(heap, sizes, i, heap[i])
        for i in range(start + n, stop):
            if sizes[pairs.indices[i]] > sizes[heap[0]]:
                _sift_down(heap, sizes, wide(0), pairs.indices[i])
        for i in range(n):
            keep[heap[i]] = True


@routine
def _sift_down(heap: Out[Int32s], sizes: Floats, place: int, entry: int) -> None:
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and sizes[heap[child + 1]] < sizes[heap[child]]:
            child += 1
        if sizes[heap[child]] >= sizes[entry]:
            break
        heap[place], place = heap[child], child
    heap[place] = entry
