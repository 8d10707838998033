"""The results of `summarize`."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from itemsift.data.labels import Items
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.summaries.maxent import MaxEntModel
from itemsift.results.columnar import Column
from itemsift.results.run import Run


class Summary(Itemsets):
    """Itemsets that describe the data together. A selection of rows keeps the whole model."""

    data: Transactions
    bits: float  # to write down the data and the summary
    baseline_bits: float  # the same with single items alone

    @property
    def ratio(self) -> float:
        """`bits` as a share of `baseline_bits`. Lower is better."""
        return self.bits / self.baseline_bits if self.baseline_bits else 1.0

    def about(self) -> dict[str, Any]:
        sizes = {"bits": self.bits, "baseline_bits": self.baseline_bits, "ratio": self.ratio}
        return {**super().about(), **sizes}

    def footnotes(self) -> list[str]:
        size = (
            f"The data and its summary take {self.bits:,.0f} bits, "
            f"{self.ratio:.1%} of the {self.baseline_bits:,.0f} with single items alone."
        )
        return [size, *super().footnotes()]


class CodeTableEntry(NamedTuple):
    """A line of a code table."""

    items: Items
    usage: int  # the records whose cover uses it
    bits: float  # the length of its code


class CodeTable(Summary):
    """KRIMP's itemsets, by the area that they cover."""

    def __init__(
        self, data: Transactions, codes: CSR, columns: Mapping[str, Column], run: Run
    ) -> None:
        """`codes` are in cover order."""
        super().__init__(data, codes, columns, run)
        usage = np.asarray(columns["usage"])
        taken = np.bincount(codes.indices, usage.repeat(codes.lengths), data.n_items)
        singles = CSR.from_matrix(np.arange(data.n_items)[:, None])
        self._entries = CSR.stack([codes, singles])
        self._usage = np.concatenate([usage, data.counts - taken.astype(np.int64)])
        self.bits = self._encoded_bits(self._entries, self._usage)
        self.baseline_bits = self._encoded_bits(singles, data.counts)
        self.columns = self[np.argsort(-usage * codes.lengths, kind="stable")].columns

    def codes_in_use(self) -> list[CodeTableEntry]:
        """The whole code table in cover order, with the single items that it needs at the end."""
        total = int(self._usage.sum())
        return [
            CodeTableEntry(items, usage, math.log2(total / usage))
            for items, usage in zip(self._labelled(), self._usage.tolist(), strict=True)
            if usage
        ]

    def cover(self) -> list[list[Items]]:
        """For each record, the lines of the code table that together are exactly its items."""
        uncovered = [self.data.covers.row(code) for code in range(self.data.n_items)]
        covers: list[list[Items]] = [[] for _ in range(self.data.n_records)]
        for codes, items in zip(self._entries.to_lists(), self._labelled(), strict=True):
            records, *others = sorted((uncovered[code] for code in codes), key=len)
            for other in others:
                records = records[np.isin(records, other, assume_unique=True)]
            for code in codes:
                uncovered[code] = np.setdiff1d(uncovered[code], records, assume_unique=True)
            for record in records.tolist():
                covers[record].append(items)
        return covers

    def _labelled(self) -> list[Items]:
        return [self.data.itemset(self._entries.row(row)) for row in range(self._entries.n_rows)]

    def _encoded_bits(self, entries: CSR, usage: Any) -> float:
        """Each code in use is written once for each use, and once beside its spelled-out items."""
        used = np.flatnonzero(usage)
        spelling = np.log2(self.data.counts.sum() / self.data.counts[entries.take(used).indices])
        return float((usage[used] + 1) @ np.log2(usage.sum() / usage[used]) + spelling.sum())


class MaxEntSummary(Summary):
    """MTV's itemsets, in the order in which they were chosen."""

    def __init__(
        self,
        data: Transactions,
        codes: CSR,
        columns: Mapping[str, Column],
        run: Run,
        model: MaxEntModel,
    ) -> None:
        super().__init__(data, codes, columns, run)
        self._model = model
        self.baseline_bits = data.n_records * model.baseline_entropy / math.log(2)
        self.bits = self.baseline_bits - float(self["bits_saved"].sum())

    def probability(self, items: Iterable[Hashable]) -> float:
        """The support that the model predicts for any itemset."""
        return self._model.probability(self.data.encode(items).tolist())
