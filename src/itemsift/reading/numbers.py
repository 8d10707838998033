"""What cells stand for: a missing value, or a number such as `1,234.5`, `1.234,5`, `$12`, `(3)`."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Floats
from itemsift.reading.heuristics import MISSING, NO, YES
from itemsift.reading.sheet import as_text


class ParsedValues(NamedTuple):
    """With an entry for each distinct value of a column."""

    has_default_mark: Flags
    has_leading_zero: Flags
    is_yes: Flags
    is_no: Flags
    by_point: Floats  # NaN where a value is no number with that decimal mark
    by_comma: Floats

    @property
    def shown_mark(self) -> str | None:
        """The decimal mark that makes more of the values numbers, if one does."""
        lead = np.count_nonzero(np.isnan(self.by_comma)) - np.count_nonzero(np.isnan(self.by_point))
        return "." if lead > 0 else "," if lead else None

    def numbers(self, mark: str | None) -> Floats:
        """With no mark, as far as the values show it."""
        return self.by_comma if (mark or self.shown_mark) == "," else self.by_point


def likely_decimal(sep: str | None) -> str | None:
    """The decimal mark that goes with a separator. Tabs go with either."""
    return {",": ".", ";": ","}.get(sep or "")


def is_marker(values: pl.Series, na_values: Iterable[Hashable], defaults: bool = True) -> Flags:
    """Which values stand for a missing one."""
    marks = [str(marker).strip() + ending for marker in na_values for ending in ("", ".0")]
    found = as_text(values).is_in(marks).to_numpy() if marks else np.zeros(len(values), bool)
    if defaults and not values.dtype.is_numeric():
        found = found | as_text(values).str.to_lowercase().is_in(list(MISSING)).to_numpy()
    return found


def parse_values(columns: Sequence[pl.Series]) -> list[ParsedValues]:
    """All the text is parsed as one, as each call to Polars takes a while."""
    typed = [_typed(values) for values in columns]
    texts = [as_text(values) for values, own in zip(columns, typed, strict=True) if not own]
    if not texts:
        return list(filter(None, typed))
    text = pl.concat(texts, rechunk=True).fill_null("")
    lower = text.str.to_lowercase()
    missing, yes, no = (lower.is_in(list(words)).to_numpy() for words in (MISSING, YES, NO))
    pooled: Any = missing, text.str.contains(r"^0\d+$").to_numpy(), yes, no, *_numbers(text)
    spans = starmap(slice, pairwise(accumulate(map(len, texts), initial=0)))
    parsed = (ParsedValues(*(array[span] for array in pooled)) for span in spans)
    return [own or next(parsed) for own in typed]


def _typed(values: pl.Series) -> ParsedValues | None:
    """Numbers and lists need no parsing."""
    if (kind := values.dtype) == pl.List:
        numbers = np.full(len(values), np.nan)
    elif kind.is_numeric() or kind == pl.Boolean:
        numbers = values.to_numpy().astype(np.float64)
    else:
        return None
    none = np.zeros(len(values), bool)
    return ParsedValues(none, none, none, none, numbers, numbers)


def _numbers(text: pl.Series) -> tuple[Floats, Floats]:
    """By a decimal point, and by a decimal comma. Plain numbers take a short cut."""
    by_point = text.cast(pl.Float64, strict=False).to_numpy(writable=True)
    by_point[~np.isfinite(by_point)] = np.nan
    by_comma = np.where(text.str.contains(".", literal=True).to_numpy(), np.nan, by_point)
    is_odd = np.isnan(by_point) | text.str.contains(r"\.\d{3}$").to_numpy()
    is_odd &= text.str.contains(r"^[^\pL\d]*\d").to_numpy()
    if is_odd.any():
        bare = _bare(text.filter(is_odd))
        by_point[is_odd], by_comma[is_odd] = _parsed(bare, ".", ","), _parsed(bare, ",", ".")
    return by_point, by_comma


def _bare(text: pl.Series) -> pl.Series:
    """Without currency signs and spaces between thousands, and with the minus sign in front."""
    text = text.str.replace_all(r"^[$€£¥]\s*|\s*[$€£¥%]$", "").str.replace("\u2212", "-")
    text = text.str.replace(r"^\((.*)\)$|^([\d.,]+)-$", "-$1$2").str.replace("^-[$€£¥]", "-")
    spaced = text.str.contains(r"^-?\d{1,3}(?:[\s']\d{3})+(?:[.,]\d+)?$")
    return text.str.replace_all(r"[\s']", "").zip_with(spaced, text)


def _parsed(text: pl.Series, decimal: str, thousands: str) -> Floats:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+)"
    valid = text.str.contains(rf"^[-+]?{whole}(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?$")
    plain = text.str.replace_all(thousands, "", literal=True).str.replace(",", ".")
    return np.where(valid.to_numpy(), plain.cast(pl.Float64, strict=False).to_numpy(), np.nan)
