"""The names that one of the page's boxes takes."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Self

import numpy as np

from itemsift.data.dataset import Dataset
from itemsift.report.about import folded, words_in

_MOST_OFFERED = 50


class Choices:
    """Labels, each under the text that the page knows it by."""

    def __init__(self, labels: Iterable[Hashable]) -> None:
        self._labels = {str(label): label for label in labels}
        self._aliases: dict[str, str] = {}

    @classmethod
    def of(cls, *data_sets: Dataset, first: Iterable[Hashable] = ()) -> Self:
        """Their items, the most common first."""
        ranked = (data.decode(np.argsort(-data.counts, kind="stable")) for data in data_sets)
        choices = cls([*first, *(label for labels in ranked for label in labels)])
        choices._aliases = {str(x): name for data in data_sets for x, name in data.aliases.items()}
        return choices

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name: folded(name) for name in self._labels}

    def labels(self, names: Iterable[str]) -> list[Hashable]:
        return [self._labels.get(name, self._aliases.get(name, name)) for name in names]

    def exactly(self, text: str) -> str | None:
        """The name as it was typed, or the only one that differs in case, accents or spacing."""
        if text in self._labels:
            return text
        if self._aliases.get(text) in self._labels:
            return self._aliases[text]
        wanted = folded(text)
        alike = [name for name, own in self._folded.items() if own == wanted]
        return alike[0] if len(alike) == 1 else None

    def offered(self, text: str) -> list[str]:
        """The names that hold every word: an exact one, then those in which they are whole."""
        wanted, typed = folded(text), words_in(text)
        parts = wanted.split()
        names = [name for name, own in self._folded.items() if all(p in own for p in parts)]

        def distance(name: str) -> tuple[bool, ...]:
            words = words_in(name)
            starts = all(any(word.startswith(start) for word in words) for start in typed)
            return self._folded[name] != wanted, not set(typed) <= set(words), not starts

        return (sorted(names, key=distance) if parts else names)[:_MOST_OFFERED]
