"""Ordering and matching the names of items and columns."""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from itemsift.arrays import Code, Codes, Ints

Items = tuple[Hashable, ...]
Names = Hashable | Iterable[Hashable]  # one or several


def label_key(label: Hashable) -> tuple[int, str, Any]:
    """Numbers by value, then text by code point, then anything else by its type and text."""
    if isinstance(label, str):
        return 1, "", label
    if isinstance(label, Real):
        return 0, "", label
    return 2, type(label).__name__, str(label)


def label_order(labels: Sequence[Hashable]) -> Ints:
    """The positions of the labels, from the first in order to the last."""
    alike = set(map(type, labels)) in ({str}, {int})
    keys: Sequence[Any] = labels if alike else [label_key(label) for label in labels]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def by_label(codes: Ints, labels: Sequence[Hashable]) -> Codes:
    """The codes, which are positions in `labels`, in the order of their labels."""
    return codes[label_order([labels[code] for code in codes.tolist()])].astype(Code)


def as_list(names: Any) -> list[Any]:
    """Several names as a list. A lone string or number is one name."""
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)


def text_of(name: object) -> str:
    """As a file would spell it: a whole number has no `.0`."""
    return str(name).removesuffix(".0") if isinstance(name, float) else str(name)


def as_seen(text: str) -> str:
    """One spelling for texts that look the same."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def loose_key(name: object) -> str:
    """The same for one name as two programs may save it: 7, "7" and "7.0"."""
    text = as_seen(str(name))
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def is_blank(name: object) -> bool:
    """None, NaN, pandas' NA or NaT, or empty text."""
    if isinstance(name, str):
        return not name
    return name is None or str(name) in ("nan", "<NA>", "NaT")


def match_name(wanted: object, names: Iterable[str]) -> str | None:
    """The name that is `wanted` exactly or, failing that, in another case."""
    alike = [name for name in names if name.casefold() == str(wanted).casefold()]
    return str(wanted) if str(wanted) in alike else next(iter(alike), None)
