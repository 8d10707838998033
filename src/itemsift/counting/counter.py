"""What the miners may ask of the records.

Counts add up across records, so an engine can answer by summing over any split of them.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple, Protocol

from itemsift.arrays import Ints
from itemsift.kernels.candidates import Candidates, Counted
from itemsift.kernels.ragged import Ragged


class Domain(Enum):
    """The records on which an itemset is tabulated."""

    ALL = "all"
    KNOWN = "known"  # those where the itemset's own columns are known
    COMPLETE = "complete"  # those where every column is known


class Exclusions(NamedTuple):
    """Itemset `f` leaves out the records that hold any of `itemsets[starts[f]:starts[f + 1]]`."""

    starts: Ints
    itemsets: Ragged


class Counter(Protocol):
    n_strata: int

    def batch_limits(self, threads: int) -> "BatchLimits":
        """How a search should cut its work."""

    def extender(self, order: Ints) -> Callable[[Candidates], Counted]:
        """A function that counts candidates whose items are ranks in `order`, an array of codes.

        It returns those that reach their minimum count, by parent and then by item.
        """

    def tabulate(
        self,
        itemsets: Ints,
        subsets: Ints,
        domain: Domain = Domain.KNOWN,
        without: Exclusions | None = None,
    ) -> Ints:
        """Counts by [itemset, subset, stratum], for a matrix of itemsets given as item codes.

        A subset is a bit mask of positions in the itemset. The masks ascend from 0, which counts
        the domain itself, and with each mask comes the mask that lacks its highest bit.
        """


class BatchLimits(NamedTuple):
    """Batches grow from the least to the most work, in about nanoseconds of one core."""

    least_work: float
    most_work: float
    concurrent: int  # how many batches may be counted at once
    records: int  # the number of records that work is estimated for
