"""Items in categories, and categories in wider ones."""

import copy
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, Self

from itemsift.data.labels import text_of
from itemsift.errors import InputError

Path = tuple[Hashable, ...]  # a category's name and those of all the wider ones; None for a blank


class Hierarchy:
    """Each name's parent. A category may share its name with an item, which then belongs to it."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = (), labels: Sequence[Hashable] = ()):
        """`pairs` are (name, parent). A name that is spelled like one of `labels` is that item."""
        known, by_text = set(labels), {str(label): label for label in labels}
        self._parents: dict[Hashable, Hashable] = {}
        self._categories: set[Hashable] = set()
        self._has_paths = False
        for pair in pairs:
            if not (isinstance(pair[0], Hashable) and isinstance(pair[1], Hashable)):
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

    @classmethod
    def of_paths(cls, rows: Sequence[Sequence[Any]]) -> Self:
        """From rows of an item and ever wider categories. A category is known by its `Path`."""
        if not all(issubclass(kind, Hashable) for kind in set(map(type, chain(*rows)))):
            raise InputError("In the hierarchy, each cell must hold one name.")
        width = max(map(len, rows), default=1) - 1
        listed = [(row[0], tuple(row[1:]) + (None,) * (width + 1 - len(row))) for row in rows]
        whole = _completed({path for _, path in listed})
        hierarchy, by_name = cls(), defaultdict[Hashable, set[Path]](set)
        hierarchy._has_paths, parents = True, hierarchy._parents
        for item, path in listed:
            if (own := whole.get(path)) and parents.setdefault(item, own) != own:
                places: tuple[Any, ...] = parents[item], own
                first, second = (" / ".join(map(str, place)) for place in places)
                raise InputError(
                    f"In the hierarchy, {item!r} has two parents: {first!r} and {second!r}."
                )
        for path in set(whole.values()):
            for level in range(width):
                by_name[path[level]].add((None,) * level + path[level:])
        items = {item for item, _ in listed}
        for name, paths in by_name.items():  # an item that is not listed may be named like one
            if isinstance(name, str) and not (name.isdecimal() or name in items or len(paths) > 1):
                parents[name] = min(paths)
        for path in (path for paths in by_name.values() for path in paths):
            hierarchy._categories.update(path[level:] for level in range(width))
            parents.update((path[level:], path[level + 1 :]) for level in range(width - 1))
        return hierarchy

    def joined(self, other: Self) -> Self:
        """With the other's further items and categories too."""
        both = copy.copy(self)
        both._parents = other._parents | self._parents
        both._categories = other._categories | self._categories
        return both

    def is_category(self, name: Any) -> bool:
        """False for a blank, which only links an item to the wider categories."""
        return not self._has_paths or name[0] is not None

    def at_level(self, item: Hashable, level: int) -> Hashable:
        """The item's category at a level from 1, or None. Of parents, the topmost will do."""
        above = self.categories(item)[:level]
        return above[-1] if above and self.is_category(above[-1]) else None

    def depth(self, items: Iterable[Hashable]) -> int:
        return max(map(len, map(self.categories, set(map(self.narrowest, items)))), default=0)

    def names(self, categories: Sequence[Any]) -> list[Hashable]:
        """Distinct names. A path's is its own, with as many wider ones as it takes."""
        if not self._has_paths:
            return list(categories)
        names: list[Hashable] = [path[0] for path in categories]
        for n_shown in range(2, max(map(len, categories), default=0) + 1):
            uses = Counter(names)
            for place, path in enumerate(categories):
                wider = [text_of(name) for name in path[1:n_shown] if name is not None]
                if uses[names[place]] > 1 and wider:
                    names[place] = f"{text_of(path[0])} ({' / '.join(wider)})"
        return names

    def pairs(self) -> list[tuple[Hashable, Hashable]]:
        """Pairs that make the same hierarchy."""
        return [*self._parents.items(), *((name, name) for name in self._categories)]

    def narrowest(self, name: Hashable) -> Hashable:
        """The first of its `categories`, which has the same ones, or else None."""
        return name if name in self._categories else self._parents.get(name)

    def categories(self, name: Hashable) -> list[Hashable]:
        """The categories that hold an item, from the narrowest; a category holds itself."""
        found = dict.fromkeys([name] if name in self._categories else [])
        while name in self._parents:
            name = self._parents[name]
            if name in found:
                raise InputError(f"In the hierarchy, {name!r} is its own ancestor.")
            found[name] = None
        return list(found)


def _completed(paths: set[Path]) -> dict[Path, Path]:
    """Blanks at a path's end are filled in, if other rows leave no doubt. Empty paths go."""
    above = defaultdict[tuple[int, Hashable], set[Path]](set)
    for path in paths:
        for level, name in enumerate(path):
            if any(wider is not None for wider in path[level + 1 :]):
                above[level, name].add(path[level + 1 :])
    whole = {}
    for path in paths:
        if named := [level for level, name in enumerate(path) if name is not None]:
            known = above[named[-1], path[named[-1]]]
            whole[path] = path[: named[-1] + 1] + min(known) if len(known) == 1 else path
    return whole
