"""Suggesting items for baskets."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple, Self, cast

import numpy as np

from itemsift.arrays import Int32s, Ints
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Translator
from itemsift.data.labels import label_key
from itemsift.data.transactions import Transactions
from itemsift.errors import UnknownItemWarning, whole_number
from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Column, Row
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.rules.rule_trie import NO_OFFER, rule_trie, suggest
from itemsift.runtime.threads import map_in_threads
from itemsift.text import listed, plural, printable

_BASKETS_AT_ONCE = 1 << 11
_FROM_THE_RULE = "antecedents", "consequents", "count", "confidence", "lift"


class Recommendations(Table[Row]):
    """Suggested items, best first, each with its `score` and the row number of its `rule`."""

    noun = "recommendation"
    unknown: tuple[Hashable, ...] = ()  # the baskets' items that the rules' data never had
    advisor = "The rules know"

    @classmethod
    def noting_unknown(
        cls,
        data: Dataset,
        columns: dict[str, Column],
        run: Run,
        translator: Translator,
        baskets: Dataset,
    ) -> Self:
        """With a note and a warning for the items of `baskets` that `data` never had."""
        strata = tuple(f"{name}=".casefold() for name in data.design.columns)
        unknown = [
            label
            for label in filter(translator.is_unknown, baskets.labels)
            if not str(label).casefold().startswith(strata)
        ]
        unknown.sort(key=label_key)
        notes = []
        if unknown:
            named = listed(map(printable, unknown))
            notes.append(f"{cls.advisor} nothing of {plural(len(unknown), 'item')}: {named}.")
            warnings.warn(notes[0], UnknownItemWarning, stacklevel=4)
        table = cls(data, columns, replace(run, notes=tuple(notes)))
        table.unknown = tuple(unknown)
        return table


class Offers(NamedTuple):
    """Rules with one consequent, the best first. One may come from several of the user's rules."""

    rules: Table[Any]
    sources: Ints  # by row, the user's rule


class RuleIndex:
    """An index of rules, ranked by one measure. Its items are places in `translator.labels`."""

    def __init__(self, rules: Table[Any], by: str, offers: Offers) -> None:
        data, vocabulary = rules.data, rules.vocabulary
        derivation = data.lineage
        choices = (label for labels in derivation.choices.values() for label in labels)
        labels = [*dict.fromkeys([*vocabulary.labels, *choices])]
        self.translator = Translator(derivation, labels)
        self._labels = np.fromiter(labels, object, len(labels))

        def places(table: Table[Any], side: str) -> CSR:
            return vocabulary.places(cast(CSR, table.columns[side]))

        groups, settled_by = self._groups()
        offered = places(offers.rules, "consequents").indices
        kept = np.flatnonzero(groups[offered] >= 0)
        self._rules, self._sources, self._by = offers.rules[kept], offers.sources[kept], by
        antecedents = places(self._rules, "antecedents")
        assumed = _without(places(rules[self._sources], "consequents"), offered[kept])
        self._trie = rule_trie(antecedents, offered[kept], assumed, groups, settled_by)
        self._most = int(np.count_nonzero(np.bincount(self._trie.offered)))

    def _groups(self) -> tuple[Int32s, Int32s]:
        """An item is its own group, unless it is one of a column's choices.

        A negation is in none, but a choice in its column settles it.
        """
        negated, choice_of = self.translator.negated, self.translator.choice_of
        settled_by = np.where(negated, -1, np.arange(len(negated))).astype(np.int32)
        first_of = {column: item for item, column in choice_of.items() if not negated[item]}
        for item, column in choice_of.items():
            settled_by[item] = first_of[column]
        return np.where(negated, np.int32(-1), settled_by), settled_by

    def recommend(
        self, data: Transactions, n: int, *, threads: int | None, name_baskets: bool
    ) -> Recommendations:
        covers = data.translated(self.translator).covers
        baskets, trie = covers.transposed(data.n_records), self._trie
        width = max(min(whole_number("n", n), self._most), 1)

        def work(first: int) -> tuple[Ints, Ints]:
            tops = np.full((min(_BASKETS_AT_ONCE, data.n_records - first), width), NO_OFFER)
            marks = np.full((2, len(trie.groups)), -1, np.int32)
            suggest(trie, baskets, first, marks, np.empty(len(trie.items), np.int32), tops)
            rows, places = np.nonzero(tops != NO_OFFER)
            return first + rows, tops[rows, places]

        parts = map_in_threads(work, range(0, data.n_records, _BASKETS_AT_ONCE), threads)
        rows, offers = map(np.concatenate, zip(*parts, strict=True))
        rules = self._rules[offers]
        columns: dict[str, Column] = {}
        if name_baskets:
            columns["basket"] = np.fromiter(data.ids(rows), object) if data.ids else rows
        columns |= {"item": self._labels[trie.offered[offers]], "score": rules[self._by]}
        columns |= {name: rules.columns[name] for name in _FROM_THE_RULE}
        columns["rule"] = self._sources[offers]
        method = f"The score is the {self._by} of the best rule that applies, for the item alone."
        run = replace(self._rules.run, method=method)
        return Recommendations.noting_unknown(self._rules.data, columns, run, self.translator, data)


def _without(lists: CSR, items: Int32s) -> CSR:
    """Each row without its own one of the items."""
    others = lists.indices != np.repeat(items, lists.lengths)
    return CSR.from_lengths(lists.lengths - 1, lists.indices[others])
