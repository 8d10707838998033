"""Results as pandas, Polars and Arrow frames."""

from __future__ import annotations

import datetime
import importlib
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Columnar
from itemsift.results.plain import json_text, plain
from itemsift.runtime.forks import require_polars
from itemsift.runtime.threads import map_in_threads

if TYPE_CHECKING:
    import pandas as pd

_NATIVE_LABELS = (str, int, float, bool, bytes, datetime.date, datetime.datetime)


def to_pandas(table: Columnar[Any]) -> pd.DataFrame:
    pandas = optional("pandas", "to_pandas")
    columns = {
        name: pandas.Series(table[name], dtype=object if isinstance(column, CSR) else None)
        for name, column in table.columns.items()
    }
    frame = pandas.DataFrame(columns).assign(**partial_column(table))
    frame.attrs.update(plain(table.about()))
    return frame


def to_polars(table: Columnar[Any]) -> pl.DataFrame:
    labels = label_series(table.vocabulary.labels)
    return pl.concat(map_in_threads(lambda piece: polars_frame(piece, labels), table.pieces()))


def metadata(table: Columnar[Any]) -> dict[str, str]:
    return {"itemsift": json_text(table.about())}


def polars_frame(table: Columnar[Any], names: pl.Series) -> pl.DataFrame:
    """The rows, with `names` standing for the labels of the table's vocabulary."""
    require_polars()
    columns = {
        name: _lists(table.places(name), names) if isinstance(column, CSR) else series(column)
        for name, column in table.columns.items()
    }
    marks = {name: pl.lit(text) for name, text in partial_column(table).items()}
    return pl.DataFrame(columns).with_columns(**marks)


def series(column: NDArray[Any]) -> pl.Series:
    return label_series(column.tolist()) if column.dtype.kind in "OU" else pl.Series(column)


def label_series(labels: Sequence[Hashable]) -> pl.Series:
    """The labels in their own type. If no one type holds them all, each as its JSON text."""
    require_polars()
    values: list[Any] = [
        label.item() if isinstance(label, np.number | np.str_) else label for label in labels
    ]
    types = set(map(type, values)) or {str}
    too_large = types == {int} and max(map(abs, values)) >= 2**63
    if len(types) == 1 and types <= set(_NATIVE_LABELS) and not too_large:
        return pl.Series(values, dtype=None if values else pl.String)
    return pl.Series(list(map(json_text, values)))


def _lists(places: CSR, names: pl.Series) -> pl.Series:
    lengths = places.lengths
    row = pl.Series(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)).set_sorted()
    flat = pl.DataFrame({"row": row, "item": names.gather(places.indices)})
    lists = flat.group_by("row", maintain_order=True).agg("item")["item"]
    if lengths.all():
        return lists
    lists = pl.Series([[]], dtype=lists.dtype).append(lists)
    return lists.gather(np.cumsum(lengths > 0) * (lengths > 0))


def partial_column(table: Columnar[Any]) -> dict[str, str]:
    """A column that only partial results have, so that even an empty one shows the mark."""
    return {} if table.complete else {"partial": table.run.partial_mark}


def optional(package: str, user: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise ImportError(
            f"{user}() needs {package}: run `pip install {package}`, or use to_polars()."
        ) from error
