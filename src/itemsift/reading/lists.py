"""Baskets from Python objects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.items import renamed
from itemsift.reading.job import Job
from itemsift.reading.kernels.objects import TYPES, encode_baskets, measure_baskets

_FEW = 100  # baskets, for which the general way is as quick, and compiles nothing


def read_lists(baskets: list[Any], job: Job) -> Transactions:
    data = _from_ints_and_text(baskets, job) if len(baskets) > _FEW else None
    if data is None:
        baskets = [_as_list(basket, place) for place, basket in enumerate(baskets)]
        data = _from_ints_and_text(baskets, job) if len(baskets) > _FEW else None
    data = data or _from_objects(baskets, job)
    data.summary = "baskets"
    return data


def _as_list(basket: Any, place: int) -> Collection[Hashable]:
    if type(basket) in (list, set, frozenset, tuple):
        return list(basket)
    if isinstance(basket, Mapping):  # of quantities
        return [item for item, quantity in basket.items() if quantity]
    if isinstance(basket, Iterable) and not isinstance(basket, str | bytes):
        return basket.tolist() if isinstance(basket, np.ndarray) else list(basket)
    if _is_blank(basket) and not isinstance(basket, str):
        return []
    raise InputError(
        f"Each basket must be a list of items, but number {place} is the {type(basket).__name__} "
        f"{basket!r:.40}. Pass a list of lists, such as [['milk', 'bread'], ['tea']]."
    )


def _from_ints_and_text(baskets: list[Any], job: Job) -> Transactions | None:
    """The quick way, for lists or tuples with no other kind of item and no blank one."""
    starts = np.empty(len(baskets) + 1, np.int64)
    if not measure_baskets(id(baskets), TYPES, starts):
        return None
    rows, code_of = CSR(starts, np.empty(starts[-1], np.int32)), dict[Hashable, int]()
    recent = np.zeros((min(1 << (len(rows.indices) >> 4).bit_length(), 1 << 18) + 1, 2), np.int64)
    if not encode_baskets(id(baskets), TYPES, id(code_of), recent, rows) or "" in code_of:
        return None
    return Transactions.from_rows(rows, list(code_of), job.options.threads)


def _from_objects(baskets: Sequence[Collection[Hashable]], job: Job) -> Transactions:
    code_of: defaultdict[Hashable, int] = defaultdict(count().__next__)
    lengths = np.fromiter(map(len, baskets), np.int64, len(baskets))
    try:
        items = chain.from_iterable(baskets)
        codes = np.fromiter(map(code_of.__getitem__, items), np.int32, lengths.sum())
    except TypeError as error:
        raise InputError(f"An item must be a name or a number ({error}).") from None
    data = Transactions.from_rows(CSR.from_lengths(lengths, codes), list(code_of))
    plain = [label.item() if isinstance(label, np.generic) else label for label in code_of]
    labels = [None if _is_blank(label) else label for label in plain]
    job.dropped(data.counts[[label is None for label in labels]].sum(), "blank item")
    return renamed(data, labels)


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")
