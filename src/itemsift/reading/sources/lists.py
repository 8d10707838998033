"""Baskets from Python objects."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.items import renamed
from itemsift.reading.kernels.tokens import TokenTable

_FEW = 100  # baskets, for which the general way is as quick, and compiles nothing
_Encoded = tuple[Ints, Sequence[Hashable]]  # the code of each occurrence, and labels by code


def read_lists(baskets: list[Any], context: ReadContext) -> Transactions:
    if not {list}.issuperset(map(type, baskets)):
        baskets = [_as_list(basket, place) for place, basket in enumerate(baskets)]
    lengths = np.fromiter(map(len, baskets), np.int64, len(baskets))
    kind = type(next(chain.from_iterable(baskets), None))
    encode = {int: _encode_integers, str: _encode_text}.get(kind) if len(baskets) > _FEW else None
    encoded = encode and encode(baskets, int(lengths.sum()))
    codes, labels = encoded or _encode_objects(baskets, int(lengths.sum()))
    rows = CSR.from_lengths(lengths, codes)
    data = Transactions.from_rows(rows, labels, context.options.threads, summary="baskets")
    if (
        data.n_items == 2
        and {*data.labels} == {0, 1}
        and lengths[0] > 2
        and not context.options.layout
    ):
        context.warn("Took 0 and 1 as items. If the rows are one-hot, pass layout='onehot'.")
    if encoded:
        data.labels = list(data.labels)
        return data
    plain = [label.item() if isinstance(label, np.generic) else label for label in labels]
    labels = [None if _is_blank(label) else label for label in plain]
    context.dropped(data.counts[[label is None for label in labels]].sum(), "blank item")
    return renamed(data, labels)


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


def _encode_integers(baskets: list[Any], n_items: int) -> _Encoded | None:
    """Numbers that lie close together serve as their own codes. None for any others."""
    numbers = array("I")
    try:
        any(map(numbers.fromlist, baskets))
    except (TypeError, OverflowError):
        return None
    values = np.frombuffer(numbers, np.uint32)
    least, most = int(values.min()), int(values.max())
    if most - least > n_items:
        return None
    values -= least
    return values.view(np.int32), range(least, most + 1)


def _encode_text(baskets: list[Any], n_items: int) -> _Encoded | None:
    """Through the tokeniser, an item a line. None unless that gives the same items back."""
    try:
        text = "\n".join([*map("\n".join, filter(None, baskets)), ""]).encode(
            errors="surrogatepass"
        )
    except TypeError:
        return None
    if b"\0" in text:
        return None
    table = TokenTable("\n", trim=False)
    lines = table.encode(np.frombuffer(text, np.uint8))
    is_faithful = lines.n_rows == len(lines.indices) == n_items
    return (lines.indices, table.labels()) if is_faithful else None


def _encode_objects(baskets: list[Any], n_items: int) -> _Encoded:
    code_of: defaultdict[Hashable, int] = defaultdict(count().__next__)
    try:
        codes = map(code_of.__getitem__, chain.from_iterable(baskets))
        return np.fromiter(codes, np.int32, n_items), list(code_of)
    except TypeError as error:
        raise InputError(f"An item must be a name or a number ({error}).") from None


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")
