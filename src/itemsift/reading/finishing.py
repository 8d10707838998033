"""The last steps of reading, whatever the layout and the engine."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from itemsift.data.dataset import Dataset
from itemsift.data.labels import text_of
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.items import dropping, reconcile_spellings, renamed, spelled_like
from itemsift.reading.naming import descriptions, distinct_names, shared_note
from itemsift.reading.options import check_size, unpacked
from itemsift.text import note, plural


def finished[AnyDataset: Dataset](data: AnyDataset, context: ReadContext) -> AnyDataset:
    if isinstance(data, Transactions):
        check_size(data.n_records, data.n_items)
    if not data.n_records:
        raise InputError(" ".join(["The data has no records.", *context.notes]))
    if context.like:
        data = spelled_like(data, context.like)
    data = dropping(data, context.options.na_values, context, "marked as missing")
    described = descriptions(data, context)
    data = reconcile_spellings(_without_excluded(data, described, context), context)
    as_read = data.labels
    if described or (context.like and context.like.aliases):
        names = distinct_names(as_read, described, context.like.aliases if context.like else {})
        context.notes += shared_note(names, described)
        data = with_aliases(data, names)
    shape = f"{plural(data.n_records, 'record')} and {plural(data.n_items, 'item')}"
    data.summary = "\n".join([f"Read {shape} from {data.summary}.", *context.notes])
    data.name, data.warnings = context.file_name, tuple(context.warnings)
    data.reading = {"like": context.fitted(as_read, data.aliases)}
    if context.guessed or context.warnings:
        note(data.summary)
    return data


def with_aliases[AnyDataset: Dataset](
    data: AnyDataset, names: Mapping[Hashable, str]
) -> AnyDataset:
    """With these names for the items as they were read, in the place of any that they have."""
    if names == data.aliases:
        return data
    as_read = {name: label for label, name in data.aliases.items()}
    by_text = {text_of(label): name for label, name in names.items()}
    labels = [as_read.get(label, label) for label in data.labels]  # type: ignore[call-overload]
    labels = [names.get(label) or by_text.get(text_of(label), label) for label in labels]
    return replace(renamed(data, labels), aliases=names)


def _without_excluded[AnyDataset: Dataset](
    data: AnyDataset, described: Mapping[Hashable, str], context: ReadContext
) -> AnyDataset:
    items = [str(name).strip() if context.from_file else name for name in context.options.exclude]
    meant: dict[Hashable, list[Hashable]] = {}  # by description
    for label, name in distinct_names(data.labels, described, {}).items() if items else ():
        for text in {name, described[label]} - data.code_of.keys():
            meant.setdefault(text, []).append(label)
    items = list(unpacked(items, lambda name: name in data.code_of or name in meant))
    items = [label for name in items for label in meant.get(name, [name])]
    context.options.exclude = tuple(items)
    if not context.like:
        data.encode(items)  # refuses an unknown one, and suggests another
    if items and context.options.merge_case:
        folded = {str(item).casefold() for item in items}
        items = [label for label in data.labels if str(label).casefold() in folded]
    return dropping(data, items, context, "as asked")
