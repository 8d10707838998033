"""Baskets from Python objects.

Visiting items one by one from Python is slow, so all-integer and all-text baskets are first turned
into bytes by a single call that runs in C.
"""

from __future__ import annotations

import marshal
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.marshalled import unpack_lists
from itemsift.kernels.ragged import Ragged
from itemsift.reading.basket_text import BasketScan
from itemsift.reading.items import renamed
from itemsift.reading.job import Job

_PLAIN = {list, tuple, set, frozenset}
_UNIT_SEPARATOR = "\x1f"
_FEW = 1000  # occurrences for which the general way is as quick, and compiles nothing


def read_lists(baskets: list[Any], job: Job) -> Transactions:
    first = next((basket for basket in baskets[:100] if type(basket) in _PLAIN and basket), [None])
    kind = type(next(iter(first)))
    data = None
    if len(baskets) * len(first) > _FEW and kind is int:
        data = _from_integers(baskets)
    if data is None:
        if not set(map(type, baskets)) <= _PLAIN:
            baskets = [_as_list(basket, place) for place, basket in enumerate(baskets)]
        if len(baskets) * len(first) > _FEW and kind is str:
            data = _from_text(baskets, job)
    data = data or _from_objects(baskets, job)
    data.summary = "baskets"
    return data


def _as_list(basket: Any, place: int) -> Collection[Hashable]:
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


def _from_integers(baskets: list[Any]) -> Transactions | None:
    try:
        packed = np.frombuffer(marshal.dumps(baskets, 2), np.uint8)
    except ValueError:
        return None
    rows = Ragged(np.empty(len(baskets) + 1, np.int64), np.empty(len(packed) // 5, np.int32))
    largest = unpack_lists(packed, rows)
    if not 0 <= largest < len(packed):  # else a table by value would outgrow the data
        return None
    by_value = rows.transposed(largest + 1)
    labels = np.flatnonzero(by_value.lengths != 0)
    covers = Ragged(np.append(by_value.starts[labels], len(by_value.values)), by_value.values)
    return Transactions(n_records=len(baskets), labels=labels.tolist(), covers=covers)


def _from_text(baskets: Sequence[Collection[str]], job: Job) -> Transactions | None:
    try:
        text = "\n".join(chain(map(_UNIT_SEPARATOR.join, baskets), [""])).encode()
    except (TypeError, UnicodeError):
        return None
    lengths = np.fromiter(map(len, baskets), np.int64, len(baskets))
    n_controls = np.count_nonzero(np.frombuffer(text, np.uint8) < ord(" "))
    if n_controls != np.maximum(lengths, 1).sum():  # some item holds a control character itself
        return None
    scan = BasketScan(_UNIT_SEPARATOR, trim=False, keep_empty=True)
    return scan.read([text], job.options.threads)


def _from_objects(baskets: Sequence[Collection[Hashable]], job: Job) -> Transactions:
    code_of: defaultdict[Hashable, int] = defaultdict(count().__next__)
    lengths = np.fromiter(map(len, baskets), np.int64, len(baskets))
    try:
        items = chain.from_iterable(baskets)
        codes = np.fromiter(map(code_of.__getitem__, items), np.int32, lengths.sum())
    except TypeError as error:
        raise InputError(f"An item must be a name or a number ({error}).") from None
    data = Transactions.from_rows(Ragged.from_lengths(lengths, codes), list(code_of))
    plain = [label.item() if isinstance(label, np.generic) else label for label in code_of]
    labels = [None if _is_blank(label) else label for label in plain]
    job.dropped(data.counts[[label is None for label in labels]].sum(), "blank item")
    return renamed(data, labels)


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")
