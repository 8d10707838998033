"""Numbers as people write them: `1,234.5`, `1.234,5`, `$12`, `(3)`, `40%`."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import polars as pl

from itemsift.arrays import Floats
from itemsift.errors import InputError
from itemsift.reading.sheet import as_text

_OTHER_MARK = {".": ",", ",": "."}


def parse_numbers(
    values: pl.Series, name: Hashable, decimal: str | None = None, likely: str | None = None
) -> Floats:
    """NaN where a value is no number. `likely` is the decimal mark that the file suggests."""
    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        return values.cast(pl.Float64).to_numpy()
    text = _bare(as_text(values))
    if decimal or not (likely or text.str.contains(",", literal=True).any()):
        return _parsed(text, decimal or ".")
    point, comma = _parsed(text, "."), _parsed(text, ",")
    lead = np.count_nonzero(np.isnan(comma)) - np.count_nonzero(np.isnan(point))
    differing = np.flatnonzero(np.abs(point - comma) > 0)
    if lead or not len(differing):
        return point if lead > 0 else comma
    example = text[int(differing[0])]
    if likely == "," and "." in example:
        raise InputError(
            f"In the column {name!r}, {example} could be a fraction or a number of thousands. "
            "Pass decimal='.' or decimal=','."
        )
    return comma if likely == "," else point


def _bare(text: pl.Series) -> pl.Series:
    """Without currency signs and spaces between thousands, and with the minus sign in front."""
    if not text.str.contains(r"[^\d.,]").any():
        return text
    text = text.str.replace_all(r"^[$€£¥]\s*|\s*[$€£¥%]$", "").str.replace("\u2212", "-")
    text = text.str.replace(r"^\((.*)\)$|^([\d.,]+)-$", "-$1$2").str.replace("^-[$€£¥]", "-")
    spaced = text.str.contains(r"^-?\d{1,3}(?:[\s']\d{3})+(?:[.,]\d+)?$")
    return text.str.replace_all(r"[\s']", "").zip_with(spaced, text)


def _parsed(text: pl.Series, decimal: str) -> Floats:
    thousands = _OTHER_MARK[decimal]
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+)"
    valid = text.str.contains(rf"^[-+]?{whole}(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?$")
    plain = text.str.replace_all(thousands, "", literal=True).str.replace(",", ".")
    return np.where(valid.to_numpy(), plain.cast(pl.Float64, strict=False).to_numpy(), np.nan)
