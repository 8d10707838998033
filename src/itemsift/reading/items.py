"""Dropping and merging items, whatever layout they were read from."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import as_seen
from itemsift.data.recipe import Recipe
from itemsift.kernels.csr import CSR
from itemsift.reading.context import FittedReader, ReadContext
from itemsift.text import listed


def pick(ids: Sequence[Any], records: Ints) -> list[Any]:
    return [ids[record] for record in records.tolist()]


def dropping[AnyDataset: Dataset](
    data: AnyDataset, items: Collection[Any], context: ReadContext, why: str, loud: bool = False
) -> AnyDataset:
    if not items:
        return data
    unwanted = set(items)
    wanted = np.fromiter((label not in unwanted for label in data.labels), bool, data.n_items)
    context.dropped(np.count_nonzero(~wanted), "item", why, loud)
    return data.keeping(wanted)


def renamed[AnyDataset: Dataset](data: AnyDataset, labels: Sequence[Hashable]) -> AnyDataset:
    """With new labels, by code. Items that get the same one merge; None drops an item."""
    data = replace(data, labels=labels)
    if None in labels:
        data = data.keeping(np.array([label is not None for label in labels]))
    code_of = {label: code for code, label in enumerate(dict.fromkeys(data.labels))}
    if len(code_of) == data.n_items:
        return data
    codes = np.fromiter(map(code_of.__getitem__, data.labels), np.int32)
    members = CSR.from_pairs(codes, np.arange(len(codes)), len(code_of))
    column_of = data.column_of[members.indices[members.indptr[:-1]]]
    merging = Recipe(list(code_of), members, np.zeros(len(code_of), bool), column_of)
    return data.derived(merging, None)


def spelled_like[AnyDataset: Dataset](data: AnyDataset, like: FittedReader) -> AnyDataset:
    """With labels as text if the earlier data's were, and in its case if it merged cases."""
    labels = [str(label) for label in data.labels] if like.from_file else data.labels
    if like.options.get("merge_case"):
        spelling = {str(label).casefold(): label for label in like.labels}
        labels = [spelling.get(str(label).casefold(), label) for label in labels]
    return data if labels == data.labels else renamed(data, labels)


def reconcile_spellings[AnyDataset: Dataset](data: AnyDataset, context: ReadContext) -> AnyDataset:
    """Merge names that look the same; merge or report names that differ in case."""
    try:
        text = "".join(data.labels)  # type: ignore[arg-type]
    except TypeError:
        text = "".join([label for label in data.labels if type(label) is str])
    if context.from_file and text != as_seen(text):
        data = _merged(data, _twins(data, as_seen))
    twins = _twins(data, _folded) if text != _folded(text) else []
    if not twins:
        return data
    examples = listed((" / ".join(map(str, group)) for group in twins), most=3)
    if context.options.merge_case:
        context.notes.append(f"Merged items that differ only in case: {examples}.")
        return _merged(data, twins)
    context.notes.append(
        f"Kept apart, though only case differs (merge_case=True merges): {examples}."
    )
    return data


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _twins(data: Dataset, key: Callable[[str], str]) -> list[list[Hashable]]:
    """The groups of labels with one key, each led by its commonest spelling."""
    keys = [key(label) if isinstance(label, str) else label for label in data.labels]
    if len(set(keys)) == len(keys):
        return []
    groups = defaultdict(list)
    for shared, count, label in zip(keys, data.counts.tolist(), data.labels, strict=True):
        groups[shared].append((-count, label))
    return sorted([x for _, x in sorted(group)] for group in groups.values() if len(group) > 1)


def _merged[AnyDataset: Dataset](data: AnyDataset, twins: list[list[Hashable]]) -> AnyDataset:
    leader = {label: group[0] for group in twins for label in group}
    return renamed(data, [leader.get(label, label) for label in data.labels])
