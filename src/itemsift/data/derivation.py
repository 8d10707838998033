"""What a data set's items mean, and finding the same items in other records."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.columns import Columns
from itemsift.data.hierarchy import Hierarchy
from itemsift.data.recipe import Recipe
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR


class Meaning(NamedTuple):
    name: Hashable
    is_category: bool = False
    is_negated: bool = False

    @property
    def positive(self) -> Meaning:
        return Meaning(self.name, self.is_category)


@dataclass(frozen=True)
class Derivation:
    """How items come from those that were read. It holds no records."""

    read_labels: Sequence[Hashable]
    choices: Mapping[str, Sequence[Hashable]]  # columns where each known record has one item
    hierarchy: Hierarchy = field(default_factory=Hierarchy)
    meanings: Mapping[Hashable, Meaning] = field(default_factory=dict)  # of the new labels only
    notes: tuple[str, ...] = ()  # for results to carry

    def meaning(self, label: Hashable) -> Meaning:
        return self.meanings.get(label) or Meaning(label)

    def implied_by(self, name: Hashable) -> list[Meaning]:
        """An item that was read, and its categories."""
        return [Meaning(name), *(Meaning(above, True) for above in self.hierarchy.categories(name))]


class Translator:
    """Makes the recipes that find some labels of a derivation in any data set as it was read."""

    def __init__(self, derivation: Derivation, labels: Sequence[Hashable]) -> None:
        self.derivation, self.labels = derivation, labels
        self._read = set(derivation.read_labels)
        self._by_text = {str(label): label for label in derivation.read_labels}
        self.negated = np.zeros(len(labels), bool)
        # By name: the labels that stand for that item, those for that category, and with them
        # those for all the wider ones, which are found when they are first needed.
        self._of_item: dict[Hashable, list[int]] = {}
        self._of_category: dict[Hashable, list[int]] = {}
        self._above: dict[Hashable, list[int]] = {}
        for item, label in enumerate(labels):
            name, is_category, is_negated = derivation.meanings.get(label) or (label, False, False)
            (self._of_category if is_category else self._of_item).setdefault(name, []).append(item)
            self.negated[item] = is_negated
        # By item, the column of choices that it lies within.
        self.choice_of: dict[int, str] = {}
        spanning = set()
        for column, choices in derivation.choices.items():
            for item in (item for choice in choices for item in self.fed_by(choice)):
                if self.choice_of.setdefault(item, column) != column:
                    spanning.add(item)
        for item in spanning:
            del self.choice_of[item]

    def spelled(self, label: Hashable) -> Hashable:
        """The label as it was first read: a file has "7" where a list had 7."""
        return label if label in self._read else self._by_text.get(str(label), label)

    def is_unknown(self, label: Hashable) -> bool:
        """Whether a label of other data was never read, and is in no category either."""
        name = self.spelled(label)
        return name not in self._read and not self.derivation.hierarchy.categories(name)

    def recipe(self, labels: Sequence[Hashable], columns: Columns | None) -> Recipe:
        """For a data set with these labels and columns."""
        names = list(map(self.spelled, labels))
        members = CSR.from_lists(list(map(self.fed_by, names))).transposed(len(self.labels))
        recipe = Recipe(self.labels, members, self.negated, self._columns(columns, members))
        blind = [i for i in self.choice_of if self.negated[i] and recipe.column_of[i] < 0]
        return self._by_other_choices(recipe, blind, names) if blind else recipe

    def fed_by(self, name: Hashable) -> list[int]:
        """The labels that stand for an item that was read, or for its categories."""
        return self._of_item.get(name, []) + self.categories_of(name)

    def categories_of(self, name: Hashable) -> list[int]:
        """The labels that stand for the categories that hold an item or a category."""
        hierarchy = self.derivation.hierarchy
        if (narrowest := hierarchy.narrowest(name)) not in self._above:
            found = (self._of_category.get(x, ()) for x in hierarchy.categories(narrowest))
            self._above[narrowest] = list(chain.from_iterable(found))
        return self._above[narrowest]

    def _columns(self, source: Columns | None, members: CSR) -> Ints:
        """Each item's column in the source: that of all its members, or else its original one."""
        column_of = np.full(len(self.labels), -1, np.int32)
        if source is None:
            return column_of
        number_of = {name: number for number, name in enumerate(source.names)}
        for item, codes in enumerate(members.to_lists()):
            columns = set(source.of_item[codes].tolist())
            if not columns:  # a one-hot column is named after its item
                name = self.derivation.meaning(self.labels[item]).name
                columns = {number_of.get(self.choice_of.get(item, str(name)), -1)}
            if len(columns) == 1:
                column_of[item] = columns.pop()
            elif gaps := [c for c in columns if c >= 0 and source.n_unknown[c]]:
                raise InputError(
                    f"The category {self.labels[item]!r} spans several columns, and "
                    f"{source.names[min(gaps)]!r} has unknown values. Keep each category "
                    'within one column, or read with missing="absent".'
                )
        return column_of

    def _by_other_choices(self, recipe: Recipe, items: list[int], names: list[Hashable]) -> Recipe:
        """Where the source lacks the column, "not X" is known only from another choice in it."""
        code_of = {name: code for code, name in enumerate(names)}
        members, negated = recipe.members.to_lists(), recipe.negated.copy()
        for item in items:
            choices = self.derivation.choices[self.choice_of[item]]
            present = {code_of[choice] for choice in choices if choice in code_of}
            members[item], negated[item] = sorted(present.difference(members[item])), False
        return recipe._replace(members=CSR.from_lists(members), negated=negated)
