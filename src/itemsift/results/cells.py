"""A result's values as text for people to read."""

import math
import sys
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Column, Columnar
from itemsift.text import printable

WITH_INTERVAL = " (95% CI)"  # ends a printed name whose `_low` and `_high` share its cell


def shown_columns(table: Columnar[Any]) -> list[str]:
    """The columns to print. `log10_p` shows through `p_value`."""
    names = [
        name for name in table.printed if name.removesuffix(WITH_INTERVAL) in table.columns
    ] or table.columns
    return [name for name in names if name != "log10_p" or "p_value" not in table.columns]


def shown_column(table: Columnar[Any], name: str) -> Column:
    return table.columns[name if name in table.columns else name.removesuffix(WITH_INTERVAL)]


def is_numeric(table: Columnar[Any], name: str) -> bool:
    column = shown_column(table, name)
    return not isinstance(column, CSR) and column.dtype.kind in "iuf"


def cells(table: Columnar[Any], name: str, *, braces: bool = True) -> list[str]:
    column = shown_column(table, name)
    if isinstance(column, CSR):
        lists = _item_lists(table, column)
        return ["{" + items + "}" for items in lists] if braces else lists
    texts, picks = distinct_cells(table, name)
    return list(map(texts.__getitem__, picks.tolist()))


def distinct_cells(table: Columnar[Any], name: str) -> tuple[list[str], Ints]:
    """For a column that holds no lists, some texts, and which of them each row has."""
    if not is_numeric(table, name):
        return list(map(printable, table.values(name))), np.arange(len(table))
    if name not in table.columns:
        parts = (name.replace(WITH_INTERVAL, end) for end in ("", "_low", "_high"))
        rows = zip(*map(table.values, parts), strict=True)
        return ["{} ({} to {})".format(*map(_brief, row)) for row in rows], np.arange(len(table))
    is_p = name == "p_value" and "log10_p" in table.columns
    distinct, picks = np.unique(table["log10_p" if is_p else name], return_inverse=True)
    text = p_text if is_p else _money_text if name.endswith("revenue") else number_text
    return list(map(text, distinct.tolist())), picks


def _money_text(value: float) -> str:
    return f"{value:,.2f}" if abs(value) >= 1 else number_text(value)


def _item_lists(table: Columnar[Any], column: CSR) -> list[str]:
    places = table.vocabulary.places(column)
    labels = table.vocabulary.labels
    name_of = {place: item_text(labels[place]) for place in set(places.indices.tolist())}
    return [", ".join(map(name_of.__getitem__, row)) for row in places.to_lists()]


def item_text(label: object) -> str:
    """Quoted if it would otherwise read as two items, or as none."""
    text = printable(label)
    return f'"{text}"' if isinstance(label, str) and (", " in text or not text) else text


def number_text(value: float) -> str:
    """Whole numbers in full, and others to about four figures."""
    if isinstance(value, int):
        return f"{value:,}"
    if 0 < abs(value) < 0.001:
        return f"{value:.2e}"
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.4f}" if abs(value) < 1 else f"{value:.3f}"


def _brief(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}" if value else "0"


def p_text(log10_p: float) -> str:
    """A p-value from its logarithm, even one too small for a float: `3.2e-2417`."""
    if log10_p >= sys.float_info.min_10_exp or not math.isfinite(log10_p):
        return f"{10**log10_p:.1e}" if log10_p < -3 else f"{10**log10_p:.2g}"
    exponent = math.floor(log10_p)
    digits, carry = f"{10 ** (log10_p - exponent):.1e}".split("e")
    return f"{digits}e{exponent + int(carry)}"
