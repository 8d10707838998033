"""`labels=`: descriptions in the place of item codes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from itemsift.data.dataset import Dataset
from itemsift.data.labels import as_seen, label_key, text_of
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.side import line_column, read_pairs
from itemsift.text import listed


def descriptions(data: Dataset, context: ReadContext) -> dict[Hashable, str]:
    """By item as it was read. Of several for one item, the commonest, and then the first sorted."""
    options = context.options
    if options.labels is None:
        return {}
    if options.label_column is None:
        pairs = Counter(read_pairs(options.labels, "labels"))
    elif name := line_column(data, options.label_column):
        pairs = data.item_values(name)
    else:
        raise InputError(
            f"labels={options.label_column!r} is no file, nor a column of order lines that have "
            "one item each."
        )
    tally = defaultdict[tuple[Hashable, str], int](int)
    for (item, text), times in pairs.items():
        if (label := data.spelled(item)) in data.code_of and (
            text := as_seen(text_of(text)).strip()
        ):
            tally[label, text] += times
    best: dict[Hashable, str] = {}
    for (label, text), times in tally.items():
        rival = best.setdefault(label, text)
        if rival is not text and (-times, text) < (-tally[label, rival], rival):
            best[label] = text
    if not best and data.n_items:
        raise InputError(f"labels names none of the data's items, such as {data.items[0]!r}.")
    several = Counter(label for label, _ in tally)
    context.name(
        "Several descriptions, of which the commonest is used",
        sorted((label for label, n in several.items() if n > 1), key=label_key),
    )
    context.name("No description", sorted(set(data.labels) - best.keys(), key=label_key))
    return best


def distinct_names(
    labels: Sequence[Hashable], described: Mapping[Hashable, str], earlier: Mapping[Hashable, str]
) -> dict[Hashable, str]:
    """The earlier names, and one for each other described item.

    A description that is shared, or is another item's code, gets the item's own code added.
    """
    known = set(map(text_of, earlier))
    own = {x: described[x] for x in labels if x in described and text_of(x) not in known}
    taken, uses = {*map(text_of, labels), *known, *earlier.values()}, Counter(own.values())
    names = dict(earlier)
    for label, text in own.items():
        name = text
        while name != text_of(label) and (name in taken or uses[name] > (name == text)):
            name = f"{name} ({text_of(label)})"
        taken.add(name)
        names[label] = name
    return names


def shared_note(names: Mapping[Hashable, str], described: Mapping[Hashable, str]) -> list[str]:
    shared = sorted(name for label, name in names.items() if name != described.get(label, name))
    return [f"Kept apart by their codes: {listed(shared, 4)}."] if shared else []
