"""Rules that predict one item, from rules whose consequents may hold several.

The confidence of `a -> x, y` is that of both together, and says little of `x` alone. So unless the
rules hold `a -> x` itself, it is counted in the records.
"""

from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.rules.rule_generation import Wanted
from itemsift.rules.rule_trie import antecedent_nodes
from itemsift.rules.splits import Fields, from_records


class Narrowed(NamedTuple):
    """Rules with one consequent, and the pairs of such a rule and one that it is a part of."""

    itemsets: CSR
    fields: Fields
    parts: Ints
    sources: Ints


def narrowed(data: Dataset, antecedents: CSR, consequents: CSR) -> Narrowed | None:
    """The rules with one consequent that these imply but do not hold, if there are any."""
    sizes = consequents.lengths
    if sizes.max(initial=0) < 2:
        return None
    sources = np.repeat(np.arange(len(sizes)), sizes)
    keys = antecedent_nodes(antecedents, data.n_items)[0][sources] * data.n_items
    keys += consequents.indices
    alone = sizes[sources] == 1
    lacking = np.flatnonzero(~alone)[~np.isin(keys[~alone], keys[alone])]
    if not len(lacking):
        return None
    _, firsts, parts = np.unique(keys[lacking], return_index=True, return_inverse=True)
    left, items = antecedents.take(sources[lacking[firsts]]), consequents.indices[lacking[firsts]]
    itemsets = CSR.from_lengths(left.lengths + 1, np.insert(left.indices, left.indptr[1:], items))
    return Narrowed(itemsets, _predicting_the_last(data, itemsets), parts, sources[lacking])


def _predicting_the_last(data: Dataset, itemsets: CSR) -> Fields:
    every = np.ones(data.n_items, bool)
    rows = np.arange(itemsets.n_rows, dtype=np.int32)
    pieces = [
        task() for _, task in from_records(data, itemsets, rows, Wanted(0.0, 1, every, every))
    ]
    fields = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    last = np.flatnonzero(fields["masks"] == 1 << (itemsets.lengths[fields["rows"]] - 1))
    last = last[np.argsort(fields["rows"][last])]
    return {name: field[last] for name, field in fields.items()}
