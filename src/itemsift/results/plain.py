"""Python values as strict JSON."""

import json
import math
import os
import re
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from itemsift.data.labels import label_key

# What a terminal acts on, and `json` leaves as it is.
_CONTROL = re.compile("[\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def json_text(value: object) -> str:
    if type(value) is int:  # as many labels are
        return str(value)
    text = _ENCODER.encode(value if type(value) is str else plain(value))
    return text if text.isprintable() else _CONTROL.sub(lambda c: f"\\u{ord(c[0]):04x}", text)


def plain(value: Any) -> Any:
    """The value in JSON's types. NaN is null, infinity is "Infinity", and a date is its text."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return str(value)
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, Set):
        value = sorted(value, key=label_key)
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return getattr(value, "__name__", None) or str(value)
