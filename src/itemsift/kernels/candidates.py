"""A batch of itemsets to count, and its answer."""

from typing import NamedTuple

from itemsift.arrays import Ints


class Candidates(NamedTuple):
    """Row `p` of `parents` is to be extended by each item of `tails[starts[p]:stops[p]]`.

    Items are ranks, and ascend within a parent and on through its tails. Parents with a common
    prefix are neighbours.
    """

    parents: Ints  # int32
    starts: Ints  # int64, as are stops and min_counts
    stops: Ints
    min_counts: Ints  # at least 1
    tails: Ints  # int32


class Counted(NamedTuple):
    """The candidates that reached their minimum count."""

    parents: Ints  # int32: rows of Candidates.parents
    items: Ints  # int32
    counts: Ints  # int64
