"""Adding categories and negations to a data set's items."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Derivation, Meaning, Translator
from itemsift.data.hierarchy import Hierarchy
from itemsift.data.recipe import Recipe
from itemsift.errors import InputError, whole_number
from itemsift.kernels.csr import CSR
from itemsift.text import listed, plural


def derive(
    data: Dataset,
    *,
    negate: list[Any] | bool | None,
    hierarchy: Hierarchy | None,
    level: int | None,
) -> tuple[Dataset, Ints]:
    """The data with its categories and negations, and the pairs of codes that may not meet."""
    negating = bool(negate)
    if level is not None and hierarchy is None:
        raise InputError("level needs a hierarchy, which gives each item's parent.")
    if negating and data.design.size:
        raise InputError(
            'negate cannot go with given="size". Among baskets of one size, each item leaves less '
            "room for the others, so unrelated items would seem to avoid each other."
        )
    if data.derivation is not None and (negating or hierarchy is not None):
        raise InputError("This data has derived items already. Start from the data as it was read.")
    if hierarchy is not None:
        data = _with_categories(data, hierarchy, level)
    if negating:
        data = _with_negations(data, negate)
    return data, _conflicts(data)


def _with_categories(data: Dataset, hierarchy: Hierarchy, level: int | None) -> Dataset:
    """Without a level, the items and all their categories. Level 0 is the items themselves."""
    derivation = replace(data.lineage, hierarchy=hierarchy)
    chains = list(map(hierarchy.categories, dict.fromkeys(map(hierarchy.narrowest, data.labels))))
    depth = max(map(len, chains), default=0)
    if not depth:
        example = f", such as {data.labels[0]!r}" if data.n_items else ""
        raise InputError(f"The hierarchy gives a parent to none of the data's items{example}.")
    if level is not None:
        if (level := whole_number("level", level, least=0)) > depth:
            raise InputError(f"level must be from 0 (the items) to {depth}, not {level}.")
        if level:
            derivation = replace(derivation, notes=_level_notes(data, hierarchy, level))
        chains = [chain[:level][-1:] for chain in chains]
    wanted = dict.fromkeys(name for chain in chains for name in chain)
    labels = [] if level else list(data.labels)
    taken = set(labels)
    meanings: dict[Hashable, Meaning] = {}
    categories = [Meaning(name, True) for name in wanted if hierarchy.is_category(name)]
    categories.sort(key=repr)  # so that no name depends on the order of the records
    names = hierarchy.names([category.name for category in categories])
    reserved = set(names)
    for category, name in zip(categories, names, strict=True):
        label = name
        while label in taken or (label != name and label in reserved):
            label = f"any {label}"
        taken.add(label)
        meanings[label] = category
    notes = (*derivation.notes, *_twin_notes(names))
    derivation = replace(derivation, meanings=meanings, notes=notes)
    return data.translated(Translator(derivation, [*labels, *meanings]))


def _twin_notes(categories: list[Hashable]) -> list[str]:
    alike: dict[str, set[str]] = {}
    for name in map(str, categories):
        alike.setdefault(normalize("NFKC", name).casefold().rstrip("."), set()).add(name)
    twins = sorted(" / ".join(sorted(names)) for names in alike.values() if len(names) > 1)
    return [f"Categories kept apart, though spelled nearly alike: {listed(twins, 3)}."] * bool(
        twins
    )


def _level_notes(data: Dataset, hierarchy: Hierarchy, level: int) -> tuple[str, ...]:
    narrowest = {item: hierarchy.narrowest(item) for item in data.items}
    notes, chosen = [], {x: hierarchy.at_level(x, level) for x in set(narrowest.values())}
    if lacking := [item for item, category in narrowest.items() if chosen[category] is None]:
        notes.append(
            f"Left out {plural(len(lacking), 'item')} with no category at level {level}: "
            f"{listed(lacking, 3)}."
        )
    if low := {x for own, x in chosen.items() if 0 < len(hierarchy.categories(own)) < level}:
        names = listed(sorted(map(str, low)), 3)
        notes.append(f"Categories that reach no level {level} stand for themselves: {names}.")
    return tuple(notes)


def _with_negations(data: Dataset, negate: Any) -> Dataset:
    derivation = data.lineage
    chosen = np.zeros(data.n_items, bool)
    if negate is True:
        chosen = ~_opposites(data, derivation)
    else:
        for name in negate:
            chosen |= data.select(name)
    codes = np.flatnonzero(chosen & (data.counts < data.n_known))
    taken = set(map(str, (*data.labels, *derivation.read_labels)))
    negations: dict[Hashable, Meaning] = {}
    for label in data.decode(codes):
        text = str(label)
        while f"not {text}" in taken:
            text = f"({text})"
        taken.add(f"not {text}")
        negations[f"not {text}"] = derivation.meaning(label)._replace(is_negated=True)
    sources = np.append(np.arange(data.n_items), codes)
    recipe = Recipe(
        [*data.labels, *negations],
        CSR.from_matrix(sources[:, None]),
        np.arange(len(sources)) >= data.n_items,
        data.column_of[sources],
    )
    return data.derived(recipe, replace(derivation, meanings={**derivation.meanings, **negations}))


def _opposites(data: Dataset, derivation: Derivation) -> Flags:
    """The items whose negation is an item already, as in a column of two choices."""
    pairs = (choices for choices in derivation.choices.values() if len(choices) == 2)
    both = {label for pair in pairs if set(pair) <= data.code_of.keys() for label in pair}
    return np.array([label in both for label in data.labels], bool)


def _conflicts(data: Dataset) -> Ints:
    """Each item with its negation and its categories, and a negation with all its alternatives."""
    if data.derivation is None:
        return np.empty((0, 2), np.int64)
    translator, meanings = Translator(data.derivation, data.labels), data.derivation.meanings

    def related_to(label: Hashable) -> list[int]:
        name, is_category, _ = meanings.get(label) or (label, False, False)
        return translator.categories_of(name) if is_category else translator.fed_by(name)

    related = CSR.from_lists(list(map(related_to, data.labels)))
    parts = [np.column_stack([np.arange(data.n_items).repeat(related.lengths), related.indices])]
    if data.columns is not None:
        negated, of_item = data.negated, data.columns.of_item
        for column in np.unique(of_item[negated & (of_item >= 0)]):
            if data.columns.names[column] in data.multiple_choice:
                continue
            codes = np.flatnonzero(of_item == column)
            parts.append(np.stack(np.meshgrid(codes[negated[codes]], codes), -1).reshape(-1, 2))
    pairs = np.concatenate(parts)
    return pairs[np.flatnonzero(pairs[:, 0] != pairs[:, 1])]
