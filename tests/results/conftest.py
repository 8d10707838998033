import numpy as np
import pytest

from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.results.run import Run


def build(rows, *, stopped_by=None, notes=(), kind=Itemsets, **columns):
    """Itemsets with these items, coded in order of appearance, and `count` 1, 2, 3..."""
    labels = list(dict.fromkeys(["never used", *(item for row in rows for item in row)]))
    data = Transactions.from_rows(CSR.from_lists([range(len(labels))]), labels)
    codes = CSR.from_lists([[data.code_of[item] for item in row] for row in rows])
    columns = {"count": np.arange(1, len(rows) + 1)} | {
        name: values if isinstance(values, CSR) else np.array(values)
        for name, values in columns.items()
    }
    run = Run("Made for a test.", {"k": 7}, notes, stopped_by, stopped_by and 2)
    return kind(data, codes, columns, run)


@pytest.fixture(scope="session")
def itemsets():
    return build
