"""Generated records, with the model that they were drawn from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from itemsift.arrays import Floats
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.results.files import FilePath, replacing
from itemsift.results.lines import LineJoiner

_ITEMS_PER_PIECE = 1 << 20


class Node(NamedTuple):
    """An item of a Bayes net. Bit `j` of an index into `chances` says that `parents[j]` is held."""

    parents: tuple[int, ...]
    chances: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Truth:
    """What a generator put into the data."""

    itemsets: Mapping[tuple[int, ...], float] = field(default_factory=dict)  # with their chances
    frequencies: Floats | None = None  # at `i - 1`, the expected support of item `i`
    network: Mapping[int, Node] = field(default_factory=dict)  # parents come before children

    def to_dict(self) -> dict[str, Any]:
        """The parts that this model has, ready for JSON."""
        parts = {
            "itemsets": [{"items": list(x), "chance": p} for x, p in self.itemsets.items()],
            "frequencies": [] if self.frequencies is None else self.frequencies.tolist(),
            "network": [{"item": item, **node._asdict()} for item, node in self.network.items()],
        }
        return {name: part for name, part in parts.items() if part}


@dataclass(kw_only=True, eq=False, repr=False)
class Generated(Transactions):
    """Records that any miner takes as its `data`, and the `truth` behind them."""

    truth: Truth

    @classmethod
    def from_covers(cls, n_records: int, covers: CSR, truth: Truth) -> Self:
        labels = range(1, covers.n_rows + 1)
        data = cls(n_records=n_records, labels=labels, covers=covers, truth=truth)
        return data.keeping(data.counts > 0)

    @property
    def n_empty(self) -> int:
        """The number of records without any item."""
        has_items = np.zeros(self.n_records, bool)
        has_items[self.covers.indices] = True
        return self.n_records - int(has_items.sum())

    def write(self, path: FilePath) -> None:
        """Save as a basket file. An empty record is a blank line, which `keep_empty=True` reads."""
        with replacing(path) as file:
            file.writelines(self.basket_text())

    def basket_text(self) -> Iterator[memoryview]:
        """Pieces of a file with one record a line and spaces between items."""
        rows = self.covers.transposed(self.n_records)
        joiner = LineJoiner(map(str, self.labels), " ", trim=True)
        step = 1 + _ITEMS_PER_PIECE * rows.n_rows // (len(rows.indices) + rows.n_rows)
        for first in range(0, rows.n_rows, step):
            piece = rows.part(first, first + step)
            yield joiner([piece], piece.n_rows)
