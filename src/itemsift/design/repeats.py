"""The columns of a table that nearly repeat each other.

Each pair is judged on the records where both are known, by mutual information and, for columns of
numbers, by Spearman's rank correlation. Pairs that share a column make one group.
"""

import math

import numpy as np

from itemsift.arrays import Code, Codes, Flags, Floats, Ints, Rank
from itemsift.counting.candidates import Candidates
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.runtime.budget import check_limits
from itemsift.text import listed

_SHARED = 0.7  # of the mean entropy
_RECODED, _RECODED_OF_FINER = 0.95, 0.3  # of the lower entropy, and of the higher
_CORRELATED = 0.8
_MOST_VALUES, _MOST_ITEMS = 100, 4000  # of a column that is compared, and of them all
_QUICK_ITEMS, _QUICK_WORK = 1000, 1e11  # the latter in pairs times records
_PAIRS_AT_ONCE = 1 << 19


def repeating_columns(data: Dataset, among: Ints | None = None) -> list[list[str]]:
    """Groups of two or more. With `among`, of these items' columns only, and only if quick."""
    if data.layout not in ("table", "onehot"):
        raise InputError(
            '"auto" groups the columns of a table, and this data is not one. '
            "Give each item's group instead."
        )
    columns = _columns(data, among)
    n_items = sum(map(len, columns.values()))
    is_slow = n_items > _QUICK_ITEMS or n_items**2 * data.n_records > _QUICK_WORK
    if len(columns) < 2 or (among is not None and is_slow):
        return []
    if n_items > _MOST_ITEMS:
        raise InputError(
            f'across="auto" compares columns with up to {_MOST_ITEMS:,} values in all, and these '
            f"have {n_items:,}. Name the groups, or read fewer columns."
        )
    places = {name: _places(data, name, codes) for name, codes in columns.items()}
    ordered = [
        codes if places[name] is None else codes[np.argsort(places[name] or [])]
        for name, codes in columns.items()
    ]
    is_ordered = np.array([own is not None for own in places.values()])
    alike, group_of = _alike(*_crossed(data, ordered), is_ordered), np.arange(len(columns))
    for a, b in np.argwhere(np.triu(alike, 1)):
        group_of[group_of == group_of[b]] = group_of[a]
    groups: dict[int, list[str]] = {}
    for name, group in zip(columns, group_of.tolist(), strict=True):
        groups.setdefault(group, []).append(name)
    return [names for names in groups.values() if len(names) > 1]


def named_groups(groups: list[list[str]]) -> str:
    more = f"; and {len(groups) - 20:,} more groups" if len(groups) > 20 else ""
    return "; ".join(map(listed, groups[:20])) + more


def _columns(data: Dataset, among: Ints | None) -> dict[str, Codes]:
    """The items of each column that can be compared."""
    if data.columns is None:
        return {str(label): np.array([code], Code) for code, label in enumerate(data.labels)}
    names, of_item, n_unknown = data.columns
    columns, several = {}, data.multiple_choice
    for column in np.unique(of_item if among is None else of_item[among]).tolist():
        if names[column] in several:
            continue
        codes = np.flatnonzero(of_item == column).astype(Code)
        is_whole = data.counts[codes].sum() + n_unknown[column] == data.n_records
        if column >= 0 and len(codes) <= _MOST_VALUES and (is_whole or not n_unknown[column]):
            columns[names[column]] = codes
    return columns


def _places(data: Dataset, name: str, codes: Codes) -> list[float] | None:
    """Numbers that put a column's items in order, if it has three or more, all numbers or bins."""
    if len(codes) < 3 or data.counts[codes].sum() < data.n_known[codes[0]]:
        return None
    rules = data.reading["like"].rules if "like" in data.reading else ()
    bins = next((list(x.bins.labels) for x in rules if x.bins and str(x.name) == name), None)
    words = [str(label).removeprefix(f"{name}=") for label in data.decode(codes)]
    try:
        return [bins.index(word) if bins else float(word) for word in words]
    except ValueError:
        return None


def _crossed(data: Dataset, columns: list[Codes]) -> tuple[Floats, Ints]:
    """The counts of all pairs of levels, and where each column's levels start.

    A column's levels are its items and then "none of them", as for a tick box.
    """
    codes, lengths = np.concatenate(columns), np.array(list(map(len, columns)))
    starts = np.append(0, (lengths + 1).cumsum())[:-1]
    levels = np.arange(len(codes)) + np.arange(len(columns)).repeat(lengths)
    by_count = np.argsort(-data.counts[codes], kind="stable")
    codes, levels, n = codes[by_count], levels[by_count], len(codes)
    counts = np.zeros((n + len(columns) + 1,) * 2)  # the last level is "any record"
    count, ranks = data.backend.support_counter(codes), np.arange(n, dtype=Rank)
    for part in np.array_split(ranks[:-1], n * n // _PAIRS_AT_ONCE + 1):
        check_limits()
        ones = np.ones(len(part), np.int64)
        found = count(Candidates(part[:, None], part + ones, n * ones, ones, ranks))
        counts[levels[part[found.parents]], levels[found.items]] = found.counts
    counts += counts.T
    spans = [slice(start, start + length) for start, length in zip(starts, lengths, strict=True)]
    overlapping = [span for span in spans if counts[span, span].any()]  # as in multi-select
    counts[levels, -1] = counts[-1, levels] = data.counts[codes]
    counts[-1, -1] = data.n_records
    for side in counts, counts.T:
        for span, own in zip(spans, columns, strict=True):
            if data.n_known[own[0]] == data.n_records:
                side[span.stop] = side[-1] - side[span].sum(0)
        for span in overlapping:
            side[span.start : span.stop + 1] = 0
    return counts[:-1, :-1].clip(0), starts


def _alike(counts: Floats, starts: Ints, is_ordered: Flags) -> Flags:
    """By [column, column]."""

    def by_column(values: Floats) -> Floats:
        return np.add.reduceat(values, starts, 0)

    def x_log_x(values: Floats) -> Floats:
        return np.asarray(values * np.log(np.maximum(values, 1)))

    column_of = np.arange(len(starts)).repeat(np.diff(starts, append=len(counts)))
    margins = by_column(counts).T  # by [level, the other column]
    n = np.maximum(by_column(margins), 1)
    entropy = np.log(n) - by_column(x_log_x(margins)) / n
    joint = np.log(n) - by_column(by_column(x_log_x(counts)).T) / n
    shared = entropy + entropy.T - joint
    low, high = np.minimum(entropy, entropy.T), np.maximum(entropy, entropy.T)
    alike = shared >= _SHARED * (low + high) / 2
    alike |= (shared >= _RECODED * low) & (shared >= _RECODED_OF_FINER * high)

    ranks = margins.cumsum(0) - margins / 2
    ranks -= (by_column(margins * ranks) / n)[column_of]
    spread, against = by_column(margins * ranks**2), ranks[:, column_of]
    products = by_column(by_column(counts * against * against.T).T)
    is_correlated = np.abs(products) > _CORRELATED * np.sqrt(spread * spread.T)
    alike |= is_correlated & is_ordered & is_ordered[:, None]

    # The G statistic must lie far beyond chance, by Laurent and Massart's bound on chi-square.
    free = np.maximum(by_column((margins > 0).astype(float)) - 1, 0)
    df, rarity = free * free.T, math.log(1000 * len(starts) ** 2)
    return np.asarray(alike & (2 * n * shared > df + 2 * np.sqrt(df * rarity) + 2 * rarity))
