"""The engine for records that stay on a Spark cluster. PySpark is imported only when it is used."""

import warnings
from importlib.util import find_spec
from typing import Any

from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
lazy from itemsift.spark.reading import read_frame
lazy from itemsift.spark.sources import as_frame


def read(source: Any, spark: Any, context: ReadContext) -> Dataset:
    """From a PySpark DataFrame, or from a path if `spark` is a master or a session."""
    if not all(map(find_spec, ["pyspark", "pyarrow", "pandas"])):
        raise InputError("Mining on Spark needs its extra: pip install 'itemsift[spark]'.")
    # PySpark insists on pandas, though no record passes through it.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    return read_frame(as_frame(source, spark, context), context)
