"""The first steps of a verb that allows for a design: reading, and the options of that design."""

from collections.abc import Hashable, Mapping
from typing import Any, cast

import numpy as np

from itemsift.arrays import Int32s
from itemsift.data.dataset import Dataset
from itemsift.data.labels import Names, as_list
from itemsift.data.transactions import Transactions
from itemsift.design.resolve import with_design
from itemsift.errors import InputError, flag
from itemsift.inputs import as_dataset


def read_here(
    source: Any, reading: Mapping[str, Any], verb: str, mining: Mapping[str, Any] | None = None
) -> Transactions:
    """For a verb that needs the records in this process. Spark's are refused before any job."""
    is_remote = reading.get("spark") is not None or type(source).__module__.startswith("pyspark.")
    data = None if is_remote else as_dataset(source, mining, **reading)
    if not isinstance(data, Transactions):
        raise InputError(
            f"`{verb}` does not run on Spark. Collect the records, or a sample of them, first."
        )
    return data


def checked_design[Data: Dataset](
    data: Data, *, given: Names, adjust: bool, **sampling: Hashable
) -> Data:
    """As `with_design`, from options as the user gave them. Not every verb takes weights."""
    if data.derivation is not None or (data.design.is_survey and "weight" not in sampling):
        raise InputError("Pass the data as it was read, not the `data` of a result.")
    names = None if given is None else list(map(str, as_list(given)))
    options: dict[str, Any] = {"given": names, "adjust": flag("adjust", adjust), **sampling}
    return cast(Data, with_design(data, **options))


def choice_columns(data: Dataset) -> Int32s:
    """By item, a number for its column if no record has two items of that, or else -1."""
    numbers = np.full(data.n_items, -1, np.int32)
    for number, labels in enumerate(data.lineage.choices.values() if data.columns else ()):
        numbers[[data.code_of[label] for label in labels]] = number
    return numbers
