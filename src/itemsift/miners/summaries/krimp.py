"""KRIMP: keep the candidates that make the data shorter to write down."""

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.data.transactions import Transactions
from itemsift.kernels.bitmaps import aligned_words
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import LANES
from itemsift.miners.summaries.bitsets import ItemBitsets
from itemsift.miners.summaries.kernels import krimp
from itemsift.miners.summaries.kernels.krimp import ADD, COMMIT, LEAST_SAVING, REMOVE, TRY, saving
from itemsift.results.columnar import Column
from itemsift.runtime.budget import Budget

_WORK_PER_CALL = 1 << 24  # words times slots


class Krimp:
    """A code table that is whole between any two candidates, so a search can stop there."""

    def __init__(self, data: Transactions) -> None:
        self.data = data
        self._n_tried = 0
        self._order = np.empty(0, np.int64)  # the slots in use, in cover order

    def table(self) -> tuple[CSR, dict[str, Column]]:
        """The item codes of the itemsets in cover order, and their figures."""
        slots = self._order.tolist()
        codes = CSR.from_lists([self._codes[self._items(slot)].tolist() for slot in slots])
        return codes, {"usage": self._usage[slots] if slots else np.empty(0, np.int64)}

    def run(self, candidates: CSR, counts: Ints, budget: Budget) -> None:
        """Try itemsets, given by item codes and with their counts, in standard candidate order."""
        if not candidates.n_rows:
            return
        bitsets = ItemBitsets.of(self.data, np.flatnonzero(np.bincount(candidates.indices)), budget)
        candidates = _in_candidate_order(candidates, counts, bitsets.codes, budget)
        self._start(bitsets, int(candidates.lengths.max()))
        while self._n_tried < candidates.n_rows:
            if len(self._order) == len(self._entries.sizes):
                self._add_slots(budget)
            budget.check()
            size = int(candidates.indptr[self._n_tried + 1] - candidates.indptr[self._n_tried])
            budget.report(size, self._n_tried / candidates.n_rows, f"{len(self._order):,} kept")
            slot = self._free[-1]
            step = 1 + _WORK_PER_CALL // len(self._entries.holders)
            stop = min(self._n_tried + step, candidates.n_rows)
            self._n_tried = krimp.first_saving(
                self._entries, self._trial, self._order, slot, candidates, self._n_tried, stop
            )
            if self._n_tried < stop:
                self._n_tried += 1
                self._accept(self._free.pop())

    def _accept(self, slot: int) -> None:
        """Add an itemset, then drop those that lost usage and no longer pay, least used first."""
        sizes = self._entries.sizes
        place = int(np.count_nonzero(sizes[self._order] >= sizes[slot]))
        doubtful = self._commit(slot, place, ADD)
        self._order = np.insert(self._order, place, slot)
        while len(slots := np.flatnonzero(doubtful)):
            usage = self._usage[slots]
            slot = min(slots[usage == usage.min()].tolist(), key=self._items)
            doubtful[slot] = False
            place, others = int((self._order == slot).argmax()), self._order[self._order != slot]
            if saving(self._entries, self._trial, others, slot, place, REMOVE, TRY) > -LEAST_SAVING:
                self._order = others
                self._free.append(slot)
                doubtful |= self._commit(slot, place, REMOVE)
                doubtful[slot] = False

    def _commit(self, slot: int, place: int, sign: int) -> Flags:
        """Returns, by slot, whether it lost usage."""
        saving(self._entries, self._trial, self._order, slot, place, sign, COMMIT)
        self._entries.usage[:] += self._trial.change
        return self._trial.change[self._entries.n_items :] < 0

    @property
    def _usage(self) -> Ints:
        """By slot."""
        return self._entries.usage[self._entries.n_items :]

    def _items(self, slot: int) -> list[int]:
        return list(self._entries.items[slot, : self._entries.sizes[slot]].tolist())

    def _start(self, bitsets: ItemBitsets, longest: int) -> None:
        counts, total = self.data.counts[bitsets.codes], int(self.data.counts.sum())
        self._codes = bitsets.codes
        self._free: list[int] = []
        self._entries = krimp.TableEntries(
            n_items=len(counts),
            width=bitsets.width,
            bitmaps=bitsets.bitmaps,
            holders=np.empty(0, np.uint64),
            users=np.empty(0, np.uint64),
            items=np.empty((0, longest), np.int32),
            sizes=np.empty(0, np.int64),
            usage=counts.astype(np.int64),
            spelling=np.log2(total / counts),
            other_usage=total - int(counts.sum()),
            n_others=self.data.n_items - len(counts),
        )

    def _add_slots(self, budget: Budget) -> None:
        old, n_old = self._entries, len(self._entries.sizes)
        more = LANES * (4 + n_old // (4 * LANES))
        n_slots, n_words = n_old + more, old.width + LANES
        budget.check(old.bitmaps.nbytes + 16 * n_words * (n_old + n_slots))
        holders, users = aligned_words(n_words * n_slots), aligned_words(n_words * n_slots)
        holders[:] = users[:] = 0
        users[: len(old.users)] = old.users
        holders.reshape(n_words, n_slots)[:, :n_old] = old.holders.reshape(n_words, n_old)
        self._entries = old._replace(
            holders=holders,
            users=users,
            items=np.pad(old.items, [(0, more), (0, 0)]),
            sizes=np.pad(old.sizes, (0, more)),
            usage=np.pad(old.usage, (0, more)),
            spelling=np.pad(old.spelling, (0, more)),
        )
        self._trial = krimp.Trial(
            marks=np.zeros(old.n_items, bool),
            users=np.zeros(n_words, np.uint64),
            change=np.zeros(old.n_items + n_slots, np.int64),
            words=np.empty(n_words, np.int64),
            reached=aligned_words(n_slots),
            slots=np.empty(n_slots, np.int64),
            blocks=aligned_words(n_slots * LANES),
            uncovered=aligned_words(2 * LANES * old.n_items),
        )
        self._free += range(n_old, n_slots)


def _in_candidate_order(candidates: CSR, counts: Ints, codes: Ints, budget: Budget) -> CSR:
    """By falling count, falling size, then items; which become their positions in `codes`."""
    position = np.zeros(codes.max() + 1, np.int32)
    position[codes] = np.arange(len(codes))
    lengths = candidates.lengths
    parts, part_counts = [], []
    for size in np.flatnonzero(np.bincount(lengths))[::-1].tolist():
        budget.check()
        rows = np.flatnonzero(lengths == size)
        items = np.sort(position[candidates.matrix(rows, size)], axis=1)
        by_items = np.argsort(items.astype(">u4").view(f"S{4 * size}").ravel())
        parts.append(CSR.from_matrix(items[by_items]))
        part_counts.append(counts[rows[by_items]])
    return CSR.stack(parts).take(np.argsort(-np.concatenate(part_counts), kind="stable"))
