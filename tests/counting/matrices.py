"""Records as a matrix of flags by [item, record], which is simple to count naively."""

import numpy as np

from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR


def random_cells(seed, n_records, rates):
    """Every item occurs."""
    rng, rates = np.random.default_rng(seed), np.asarray(rates)
    cells = rng.random((len(rates), n_records)) < rates[:, None]
    cells[np.arange(len(rates)), rng.integers(n_records, size=len(rates))] = True
    return cells


def covers_of(cells):
    return CSR.from_lengths(cells.sum(1), np.nonzero(cells)[1])


def transactions(cells, **details):
    labels = list(range(len(cells)))
    return Transactions(n_records=cells.shape[1], labels=labels, covers=covers_of(cells), **details)


def naive_counter(cells):
    """A function from item numbers to the number of records that hold them all."""
    numbers = [int.from_bytes(np.packbits(row).tobytes()) for row in cells]

    def count(items):
        common = -1
        for item in items:
            common &= numbers[item]
        return common.bit_count()

    return count


def spy(monkeypatch, owner, name, note=lambda *arguments: arguments):
    """A list that gains what `note` makes of the arguments, after each call of the function."""
    function, notes = getattr(owner, name), []

    def spying(*arguments):
        result = function(*arguments)
        notes.append(note(*arguments))
        return result

    monkeypatch.setattr(owner, name, spying)
    return notes
