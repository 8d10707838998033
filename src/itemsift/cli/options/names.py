"""Items and columns as they are typed on a command line."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from itemsift.data.dataset import Dataset

# For `add_argument`: an option that takes several names, and may be repeated.
NAMES: dict[str, Any] = {"nargs": "+", "action": "extend"}


def typed_names(data: Dataset, texts: Iterable[str] | None) -> list[Hashable] | None:
    """The items or columns that were typed. `a,b` is two of them, unless one has that name."""
    if texts is None:
        return None
    columns = [*(data.columns.names if data.columns else ()), *data.record_column_names]
    known: dict[str, Hashable] = {name: name for name in ("size", *columns)}
    known |= {str(label): label for label in (*data.aliases, *data.labels)}
    names: list[Hashable] = []
    for text in texts:
        parts = [part.strip() for part in text.split(",")]
        if text in known or not any(part in known for part in parts):
            parts = [text]
        names += [known.get(part, part) for part in parts]
    return names
