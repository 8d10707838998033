"""What the data itself shows: a basket-size effect, and columns that may name the customer."""

import numpy as np

from itemsift.arrays import Code, Flags
from itemsift.data.dataset import Dataset
from itemsift.data.design import ClusterCount
from itemsift.data.labels import by_label
from itemsift.reading.heuristics import role_of, words_of

_MOST_ITEMS, _LEAST_ITEMS = 30, 8
_MOST_KINDS = 12
_ID_ENDINGS = "id", "no", "nr", "num", "number", "key", "ref"


def has_size_effect(data: Dataset, among: Flags) -> bool:
    """Whether two thirds of the pairs of the commonest items occur more often than expected."""
    codes = np.flatnonzero(among & (data.counts < data.n_known))
    if len(codes) < _LEAST_ITEMS or data.layout == "table":
        return False
    least = np.sort(data.counts[codes])[-_MOST_ITEMS:][0]
    common = by_label(codes[data.counts[codes] >= least].astype(Code), data.labels)
    common = common[np.argsort(-data.counts[common], kind="stable")[:_MOST_ITEMS]]
    pairs = common[np.transpose(np.triu_indices(len(common), 1))]
    n, first, second, both = data.backend.subset_counts(pairs, np.arange(4)).sum(2).T
    return bool(3 * np.count_nonzero(both * n > first * second) >= 2 * len(pairs))


def owner_columns(data: Dataset) -> list[str]:
    """Those named like a customer, household, member or patient. "Members" would count them."""
    return [
        name
        for name in data.record_column_names
        if role_of(name) == "owner"
        and not name.rstrip().lower().endswith("s")
        and not (data.layout == "onehot" and name in data.code_of)
    ]


def names_clusters(name: str, clusters: ClusterCount, n_records: int) -> bool:
    """Whether an owner column repeats, and holds ids: `member` may only say yes or no."""
    least = 1 if "".join(words_of(name)).endswith(_ID_ENDINGS) else _MOST_KINDS
    return clusters.named > least and clusters.total < n_records
