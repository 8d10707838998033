"""Baskets from Python objects."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain, count
from typing import Any

import numpy as np

from itemsift.data.labels import is_blank
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.items import renamed
from itemsift.reading.kernels.objects import encode_lists, measure_lists

_FEW = 100  # baskets, for which the general way is as quick, and compiles nothing
_MOST_SLOTS = 1 << 18


def read_lists(baskets: list[Any], context: ReadContext) -> Transactions:
    rows, labels = _encoded(baskets.copy())
    data = Transactions.from_rows(rows, labels, context.options.threads, summary="baskets")
    is_binary = data.n_items == 2 and {*labels} == {0, 1}
    if is_binary and rows.indptr[1] > 2 and not context.options.layout:
        context.warn("Took 0 and 1 as items. If the rows are one-hot, pass layout='onehot'.")
    if {int, str}.issuperset(map(type, labels)) and "" not in labels:
        return data
    plain = [label.item() if isinstance(label, np.generic) else label for label in labels]
    labels = [None if is_blank(label) else label for label in plain]
    context.dropped(data.counts[[label is None for label in labels]].sum(), "blank item")
    return renamed(data, labels)


def _as_list(basket: Any, place: int) -> Collection[Hashable]:
    if type(basket) in (list, set, frozenset, tuple):
        return list(basket)
    if isinstance(basket, Mapping):  # of quantities
        return [item for item, quantity in basket.items() if quantity]
    if isinstance(basket, Iterable) and not isinstance(basket, str | bytes):
        return basket.tolist() if isinstance(basket, np.ndarray) else list(basket)
    if is_blank(basket) and not isinstance(basket, str):
        return []
    raise InputError(
        f"Each basket must be a list of items, but number {place} is the {type(basket).__name__} "
        f"{basket!r:.40}. Pass a list of lists, such as [['milk', 'bread'], ['tea']]."
    )


def _encoded(baskets: list[Any]) -> tuple[CSR, list[Hashable]]:
    """The codes of each basket's items, and the labels by code."""
    is_many, indptr = len(baskets) > _FEW, np.zeros(len(baskets) + 1, np.int64)
    if not (is_many and measure_lists(id(baskets), indptr)):
        baskets = [_as_list(basket, place) for place, basket in enumerate(baskets)]
        np.cumsum(np.fromiter(map(len, baskets), np.int64), out=indptr[1:])
    rows = CSR(indptr, np.empty(indptr[-1], np.int32))
    code_of: defaultdict[Hashable, int] = defaultdict(count().__next__)
    kind = type(next(chain.from_iterable(baskets), None))
    if is_many and kind in (int, str):
        n_slots = min(1 << (len(rows.indices) >> 4).bit_length(), _MOST_SLOTS)
        cache = np.zeros((n_slots, 2), np.int64)
        if encode_lists(id(baskets), id(code_of), kind is int, cache, rows):
            return rows, list(code_of)
    try:
        codes = map(code_of.__getitem__, chain.from_iterable(baskets))
        rows.indices[:] = np.fromiter(codes, np.int32, len(rows.indices))
    except TypeError as error:
        raise InputError(f"An item must be a name or a number ({error}).") from None
    return rows, list(code_of)
