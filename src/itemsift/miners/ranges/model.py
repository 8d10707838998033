"""The result of `ranges`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.counting.tables import count_together
from itemsift.data.dataset import Dataset
from itemsift.data.labels import Items, Names, as_list, label_order
from itemsift.errors import LARGEST_WHOLE, whole_number
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.result import Frequent
from itemsift.miners.frequent.thresholds import Share, count_for
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.ranges.answers import Bounds, Verdict
from itemsift.miners.ranges.band import Band
from itemsift.miners.ranges.inference import Inference
from itemsift.miners.ranges.listing import Lister
from itemsift.miners.ranges.tables import Bands, Levels
from itemsift.miners.ranges.tally import count_within
from itemsift.results.columnar import Column
from itemsift.results.run import Outcome, Run


class RangeModel(Outcome):
    """What the counts inside support bands say about every itemset. Only `verify` reads records."""

    def __init__(self, data: Dataset, bands: Sequence[Band], run: Run) -> None:
        """The first of the `bands` holds the items below the lowest edge."""
        self.data, self.run, self._bands = data, run, bands
        self._inference = Inference(data, bands)

    def bounds(self, items: Names) -> Bounds:
        """The least and the most records that can hold all the items."""
        return self._inference.count(self.data.encode(items))

    def confidence(self, antecedent: Names, consequent: Names) -> Bounds:
        """The least and the most that the rule's confidence can be."""
        return self._inference.confidence(*map(self.data.encode, (antecedent, consequent)))

    def verdict(self, items: Names, min_support: Share) -> Verdict:
        """Whether the itemset is certainly "frequent", certainly "infrequent", or "unknown"."""
        return self.bounds(items).verdict(self._least(min_support))

    def count_frequent(self, min_support: Share) -> int:
        """The exact number of itemsets that are certainly frequent."""
        n = self.data.n_records
        return count_within(self._bands, n, n - self._least(min_support))

    def iter_frequent(self, min_support: Share) -> Iterator[Items]:
        """The certainly frequent itemsets, one sorted tuple at a time."""
        order = label_order(self.data.labels)
        place, label = np.argsort(order).tolist().__getitem__, self.data.labels.__getitem__
        return (tuple(map(label, sorted(codes, key=place))) for codes in self._listed(min_support))

    def list_frequent(self, min_support: Share, *, limit: int = 1000) -> Itemsets:
        """The first certainly frequent itemsets, with their bounds."""
        listed = islice(self._listed(min_support), whole_number("limit", limit, most=LARGEST_WHOLE))
        codes = CSR.from_lists(list(listed))
        method = f"Certainly frequent at a support of {min_support}"
        run = replace(self.run, method=f"{method}: {self.count_frequent(min_support):,} in all.")
        return Itemsets(self.data, codes, self._bounded(codes), run)

    def verify(self, itemsets: Iterable[Names]) -> Itemsets:
        """Count these itemsets in the data, and set each count beside its bounds."""
        data = self.data
        codes = CSR.from_lists([data.encode(x).tolist() for x in as_list(itemsets)])
        counts = count_together(data.backend, codes)
        columns = {"count": counts, "support": counts / data.n_records, **self._bounded(codes)}
        return Itemsets(data, codes, columns, replace(self.run, method="Counted in the data."))

    @cached_property
    def verified(self) -> Frequent:
        """The itemsets that were counted and reached their band's lower edge."""
        codes, counts = zip(*(band.verified() for band in self._bands[:0:-1]), strict=True)
        return Frequent.counted(self.data, CSR.stack(codes), np.concatenate(counts), self.run)

    def rules(self, **options: Any) -> Any:
        """The rules of the verified itemsets. `confidence` bounds any other."""
        return self.verified.rules(**options)

    def bands(self, min_support: Share | None = None) -> Bands:
        """A row for each band, and totals at `min_support`, by default the lowest edge."""
        min_support = self.run.options["edges"][0] if min_support is None else min_support
        least, certain = self._least(min_support), self.count_frequent(min_support)
        families = [band.family for band in self._bands if band.family]
        known: list[Ints] = [
            self.data.counts,
            *(f.tree.trie.counts[len(f.order) : len(f)] for f in families),
        ]
        verified = sum(int(np.count_nonzero(counts >= least)) for counts in known)
        totals = {
            "min_count": least,
            "certainly_frequent": certain,
            "verified": verified,
            "inferred": certain - verified,
            "counted": self.data.n_items + int(np.sum(self.levels()["candidates"])),
        }
        return Bands(self.data, self._bands[1:], self.run, totals)

    def levels(self) -> Levels:
        """The candidates and the frequent itemsets, by mined band and size."""
        return Levels(self.data, self._bands[1:], self.run)

    def __repr__(self) -> str:
        return repr(self.bands())

    def _repr_html_(self) -> str:
        return self.bands()._repr_html_()

    def _least(self, min_support: Share) -> int:
        return count_for("min_support", min_support, self.data.n_records)

    def _listed(self, min_support: Share) -> Iterator[tuple[int, ...]]:
        n = self.data.n_records
        return Lister(self._bands, n).within(n - self._least(min_support))

    def _bounded(self, codes: CSR) -> dict[str, Column]:
        figures: Ints = np.empty((3, codes.n_rows), np.int64)
        for row in range(codes.n_rows):
            bounds = self._inference.count(codes.row(row))
            figures[:, row] = *bounds, bounds.verified
        status = np.array(["inferred", "verified"])[figures[2]]
        return {"low": figures[0], "high": figures[1], "status": status}
