"""Reading more data into the items of an earlier reading."""

from collections.abc import Mapping
from typing import Any

from itemsift.data.dataset import Dataset
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.entry import as_dataset


def read_alike(source: Any, reading: Mapping[str, Any]) -> Dataset:
    """`reading` is that of the earlier data. Data that was read already must have its bins."""
    data = as_dataset(source, **reading)
    wanted, actual = _bin_labels(reading), _bin_labels(data.reading)
    for column in wanted:
        if actual.get(column, wanted[column]) != wanted[column]:
            raise InputError(
                f"The column {column!r} was binned differently in the two data sets. Pass the "
                "file or frame itself, or read it with like=, as in read(other, like=found.data)."
            )
    if data.derivation is not None:
        raise InputError("Pass the other data as it was read, not the `data` of a result.")
    return data


def read_locally(source: Any, reading: Mapping[str, Any]) -> Transactions:
    """As `read_alike`, for work that gives an answer for each record."""
    data = read_alike(source, reading)
    if not isinstance(data, Transactions):
        raise InputError("This takes records that are on this machine. Collect them first.")
    return data


def _bin_labels(reading: Mapping[str, Any]) -> dict[str, list[str] | None]:
    rules = reading["like"].rules if "like" in reading else ()
    return {str(rule.name): rule.bins and list(rule.bins.labels) for rule in rules}
