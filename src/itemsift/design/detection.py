"""What the data itself shows: a basket-size effect, and columns that may name the customer."""

import numpy as np

from itemsift.arrays import Code, Codes, Flags, Int64s
from itemsift.counting.tables import count_together
from itemsift.data.dataset import Dataset
from itemsift.data.design import ClusterCount
from itemsift.data.labels import by_label
from itemsift.kernels.csr import CSR
from itemsift.reading.heuristics import role_of, words_of

_MOST_ITEMS, _LEAST_ITEMS = 30, 8
_LEAST_GROUP = 12  # data with no size effect has shown groups of up to 10
_LEAST_Z, _MOST_PHI = 2, 0.25  # beyond chance, yet weak: size alone gives a phi of about 0.1
_MOST_KINDS = 12
_ID_ENDINGS = "id", "no", "nr", "num", "number", "key", "ref"


def has_size_effect(data: Dataset, among: Flags) -> bool:
    """Whether two thirds of the pairs of the commonest items occur more often than expected, or a
    large part of those items rises and falls together.
    """
    codes = np.flatnonzero(among & (data.counts < data.n_known))
    if len(codes) < _LEAST_ITEMS or data.layout == "table":
        return False
    least = np.sort(data.counts[codes])[-_MOST_ITEMS:][0]
    common = by_label(codes[data.counts[codes] >= least].astype(Code), data.labels)
    common = common[np.argsort(-data.counts[common], kind="stable")[:_MOST_ITEMS]]
    places = np.triu_indices(len(common), 1)
    tables = data.backend.subset_counts(common[np.transpose(places)], np.arange(4)).sum(2)
    n, first, second, both = tables.T
    if 3 * np.count_nonzero(both * n > first * second) >= 2 * len(tables):
        return True
    n, first, second, both = tables.T.astype(float)
    spread = np.sqrt(first * (n - first) * second * (n - second))
    phi = (both * n - first * second) / np.maximum(spread, 1)
    linked = np.zeros((len(common),) * 2, bool)
    linked[places] = (phi * np.sqrt(n) > _LEAST_Z) & (phi < _MOST_PHI)
    # Items in most records are the usual values of attributes, more than things that are bought.
    group = _core(linked | linked.T, 2 * data.counts[common] <= data.n_records)
    return len(group) >= _LEAST_GROUP and not _is_kit(data, common[group])


def _core(linked: Flags, members: Flags) -> Int64s:
    """Drop the least linked member, until each is linked to three quarters of the others."""
    group = np.flatnonzero(members)
    while len(group) >= _LEAST_GROUP:
        degrees = linked[group][:, group].sum(1)
        if 4 * degrees.min() >= 3 * (len(group) - 1):
            break
        group = np.delete(group, degrees.argmin())
    return group


def _is_kit(data: Dataset, codes: Codes) -> bool:
    """Whether most of the records that hold half of these items hold them all."""
    half, whole = count_together(data.backend, CSR.from_arrays([codes[::2], codes]))
    return bool(2 * whole > half)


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
