"""The items of one range of support, and what counting found out about them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from itemsift.arrays import Ints
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.family import ItemsetFamily, Level

_SUBSETS_TRIED = 100


@dataclass(frozen=True)
class Band:
    """A *part* is some of a band's items, given as ascending positions in `codes`."""

    lower: float  # supports
    upper: float
    min_count: int
    codes: Ints  # the rarest first
    counts: Ints
    family: ItemsetFamily | None  # if it was mined

    def __str__(self) -> str:
        return f"[{self.lower:g}, {self.upper:g})"

    @property
    def levels(self) -> list[Level]:
        """The sizes from 2 that were mined."""
        return self.family.levels[1:] if self.family else []

    def verified(self) -> tuple[CSR, Ints]:
        """The single items and any longer itemsets that were mined, with their counts."""
        if self.family is None:
            return CSR.from_matrix(self.codes[::-1, None]), self.counts[::-1]
        nodes = self.family.nodes(range(len(self.family)))
        return self.family.codes(nodes), self.family.counts(nodes)

    def count(self, part: Sequence[int]) -> int | None:
        """The part's count, if it is a single item or was verified."""
        if len(part) == 1:
            return int(self.counts[part[0]])
        return None if self.family is None else self.family.count(part)

    def searched_subsets(self, part: Sequence[int]) -> Iterator[Sequence[int]]:
        """The part's largest subsets that were searched: each is verified, or below the edge."""
        if self.family is not None:
            size = len(part) if self.family.whole else min(len(part), self.family.depth)
            yield from islice(combinations(part, size), _SUBSETS_TRIED)
