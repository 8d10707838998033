"""The records that an executor counts at one time."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from itemsift.arrays import Counts, Flags, Ints
from itemsift.data.columns import Columns
from itemsift.data.design import Design
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR

MOST_STRATA = 100_000
CLUSTER_KEYS = 1 << 62
CHANGED = (
    "Spark had to read the data again, and got other records. Save the DataFrame to files "
    "that stay as they are, or checkpoint it, and read that."
)

Stratum = tuple[int, ...]  # its key, as in `Strata`


class Census(NamedTuple):
    """What the driver knows of some records."""

    n_records: int
    counts: Counts  # by item
    n_unknown: Ints  # by column
    strata: Counter[Stratum]  # records

    def plus(self, other: Census) -> Census:
        _check_strata(len(strata := self.strata + other.strata))
        return Census(
            self.n_records + other.n_records,
            self.counts + other.counts,
            self.n_unknown + other.n_unknown,
            strata,
        )

    @property
    def checksum(self) -> np.int64:
        """It adds up across blocks, wrapping around."""
        figures = np.concatenate([[self.n_records], self.counts, self.n_unknown])
        weights = np.full(len(figures), 6364136223846793005).cumprod()
        return np.int64(figures @ weights)


@dataclass(kw_only=True, eq=False, repr=False)
class Block(Transactions):
    """Once `numbered`, it has the whole data's codes for labels, and some items do not occur."""

    @classmethod
    def of(cls, data: Transactions) -> Self:
        """Without anything that holds on to the cells that it was read from."""
        kept = "n_records", "labels", "covers", "columns", "unknown"
        return cls(**{name: getattr(data, name) for name in kept})

    def numbered(self, code_of: Mapping[Hashable, int], columns: Columns | None) -> Self:
        if not all(map(code_of.__contains__, self.labels)):
            raise InputError(CHANGED)
        codes = np.fromiter(map(code_of.__getitem__, self.labels), np.int64, self.n_items)
        lengths = np.zeros(len(code_of), np.int64)
        lengths[codes] = self.counts
        covers = CSR.from_lengths(lengths, self.covers.take(codes.argsort()).indices)
        return replace(self, labels=range(len(code_of)), covers=covers, columns=columns)

    def split(self, design: Design, counted: Flags) -> Self:
        block = super().split(design, counted)
        _check_strata(len(block.strata_found.sizes))
        return replace(block, design=Design(), ids=None, record_columns={}, item_columns={})

    def _clusters(self, name: str) -> Ints:
        """Hashes, which are the same in every block."""
        column = self.record_column(name)
        hashes = (column.values.hash().to_numpy() % CLUSTER_KEYS).astype(np.int64)
        return np.asarray(np.append(hashes, -1)[column.codes])

    @cached_property
    def census(self) -> Census:
        n_unknown = np.empty(0, np.int64) if self.unknown is None else self.unknown.lengths
        keys, sizes = self.strata_found
        strata = Counter(dict(zip(map(tuple, keys.tolist()), sizes.tolist(), strict=True)))
        return Census(self.n_records, self.counts, n_unknown, strata)


def _check_strata(n_strata: int) -> None:
    if n_strata > MOST_STRATA:
        raise InputError(f"given makes more than {MOST_STRATA:,} strata, which is the limit.")
