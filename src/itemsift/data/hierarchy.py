"""Items in categories, and categories in wider ones."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from itemsift.errors import InputError


class Hierarchy:
    """Each name's parent. A category may share its name with an item, which then belongs to it."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = (), labels: Sequence[Hashable] = ()):
        """`pairs` are (name, parent). A name that is spelled like one of `labels` is that item."""
        known, by_text = set(labels), {str(label): label for label in labels}
        self._parents: dict[Hashable, Hashable] = {}
        self._categories: set[Hashable] = set()
        for pair in pairs:
            if not all(isinstance(name, Hashable) for name in pair):
                raise InputError(
                    "hierarchy must map each item to one parent, as in {'milk': 'dairy'}, "
                    f"but {pair[0]!r} has a {type(pair[1]).__name__}."
                )
            if any(name is None or name != name or name == "" for name in pair):
                continue
            child, parent = (x if x in known else by_text.get(str(x), x) for x in pair)
            self._categories.add(parent)
            if child != parent and self._parents.setdefault(child, parent) != parent:
                raise InputError(
                    f"In the hierarchy, {child!r} has two parents: "
                    f"{self._parents[child]!r} and {parent!r}."
                )

    def pairs(self) -> list[tuple[Hashable, Hashable]]:
        """Pairs that make the same hierarchy."""
        return [*self._parents.items(), *((name, name) for name in self._categories)]

    def categories(self, name: Hashable) -> list[Hashable]:
        """The categories that hold an item, from the narrowest; a category holds itself."""
        chain = dict.fromkeys([name] if name in self._categories else [])
        while name in self._parents:
            name = self._parents[name]
            if name in chain:
                raise InputError(f"In the hierarchy, {name!r} is its own ancestor.")
            chain[name] = None
        return list(chain)
