"""Suggesting items for baskets."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from itemsift.arrays import Int32s, Ints
from itemsift.data.derivation import Translator
from itemsift.data.labels import label_key
from itemsift.data.transactions import Transactions
from itemsift.errors import UnknownItemWarning, whole_number
from itemsift.results.columnar import Column, Row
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


class Recommender:
    """An index of rules, ranked by one measure. Its items are places in `translator.labels`."""

    def __init__(self, rules: Table[Any], by: str, order: Ints) -> None:
        """`order` lists the rules from the best to the worst."""
        self._rules, self._by = rules, by
        data, vocabulary = rules.data, rules.vocabulary
        derivation = data.lineage
        choices = (label for labels in derivation.choices.values() for label in labels)
        labels = [*dict.fromkeys([*vocabulary.labels, *choices])]
        self.translator = Translator(derivation, labels)
        self._labels = np.fromiter(labels, object, len(labels))

        ranked: Any = rules[order].columns
        left, right = (vocabulary.places(ranked[side]) for side in ("antecedents", "consequents"))
        self._trie, ranks = rule_trie(left, right, self._groups())
        self._rule_of = order[ranks]
        self._most = int(np.count_nonzero(np.bincount(self._trie.offered)))

    def _groups(self) -> Int32s:
        """An item is its own group, unless it is one of a column's choices. A negation has none."""
        groups = np.arange(len(self._labels), dtype=np.int32)
        first_of: dict[str, int] = {}
        for item, column in self.translator.choice_of.items():
            if not self.translator.negated[item]:
                groups[item] = first_of.setdefault(column, item)
        groups[self.translator.negated] = -1
        return groups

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
        rules = self._rules[self._rule_of[offers]]
        columns: dict[str, Column] = {}
        if name_baskets:
            columns["basket"] = np.fromiter(data.ids(rows), object) if data.ids else rows
        columns |= {"item": self._labels[trie.offered[offers]], "score": rules[self._by]}
        columns |= {name: rules.columns[name] for name in _FROM_THE_RULE}
        return self._table(columns | {"rule": self._rule_of[offers]}, data)

    def _table(self, columns: dict[str, Column], data: Transactions) -> Recommendations:
        run = self._rules.run
        strata = tuple(f"{name}=".casefold() for name in run.options.get("given") or ())
        unknown = [
            label
            for label in filter(self.translator.is_unknown, data.labels)
            if not str(label).casefold().startswith(strata)
        ]
        unknown.sort(key=label_key)
        notes = []
        if unknown:
            named = listed(map(printable, unknown))
            notes.append(f"The rules know nothing of {plural(len(unknown), 'item')}: {named}.")
            warnings.warn(notes[0], UnknownItemWarning, stacklevel=4)
        method = f"The score is the {self._by} of the best rule that applies."
        table = Recommendations(
            self._rules.data, columns, replace(run, method=method, notes=tuple(notes))
        )
        table.unknown = tuple(unknown)
        return table
