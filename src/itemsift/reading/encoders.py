"""How each column of a table becomes items.

That needs only the columns' distinct values and their counts, so any engine can supply those.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Floats, Ints
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading import heuristics
from itemsift.reading.bins import DEFAULT_BINS, bins_for
from itemsift.reading.context import ColumnEncoder, ReadContext
from itemsift.reading.numbers import ParsedValues, is_marker, parse_values
from itemsift.reading.plan import Plan, as_flags
from itemsift.reading.refusals import Fences
from itemsift.reading.sheet import Sheet, ValueCounts, as_text
from itemsift.reading.splitting import split_cells
from itemsift.reading.thresholds import ENOUGH_ROWS, MANY_VALUES, MOST, MOST_CATEGORIES, STRAY_WORDS
from itemsift.text import listed

UNKNOWN, ABSENT = -1, -2
_SHORT_DECIMAL = re.compile(r"^(-?\d+)(?:[.,]0|,(\d\d?))$")


class ValueItems(NamedTuple):
    """What the values of a column stand for: a place in `labels`, UNKNOWN or ABSENT."""

    labels: list[str]
    of_value: Ints
    of_blank: int


def items_of(encoder: ColumnEncoder, parsed: ParsedValues, likely: str | None) -> ValueItems:
    """`likely` is the decimal mark that the file's separator suggests."""
    is_word = known = parsed.known(encoder.na_values, encoder.default_marks)
    of_value, code_of = np.empty(len(known), np.int32), dict[str, int]()
    if encoder.bins:
        numbers = parsed.numbers(encoder.decimal or parsed.mark(encoder.name, likely, encoder.mark))
        of_value[:] = encoder.bins.of(numbers)
        is_word = known & (np.isnan(numbers) | encoder.fences.are_codes(numbers))
        code_of = {label: code for code, label in enumerate(encoder.bins.labels)}
    words = _words(parsed, is_word, encoder.is_numeric)
    of_value[is_word] = [code_of.setdefault(word, len(code_of)) for word in words]
    of_blank = UNKNOWN if encoder.missing == "unknown" else ABSENT
    if encoder.missing == "item":
        of_blank = code_of.setdefault("missing", len(code_of))
    of_value[~known] = of_blank
    return ValueItems([f"{encoder.name}={word}" for word in code_of], of_value, of_blank)


def answers_of(encoder: ColumnEncoder, values: pl.Series) -> tuple[list[str], CSR, Flags]:
    """The labels. Then for each list, and last for a blank: its items, and if it is unknown."""
    text = as_text(values).fill_null("")
    is_marked = is_marker(text, encoder.na_values, encoder.default_marks)
    lists, answers = split_cells(
        values if values.dtype == pl.List else text.set(pl.Series(is_marked), None), encoder.split
    )
    is_answer = ~is_marker(answers, encoder.na_values, encoder.default_marks)
    is_blank = (lists.sums(is_answer.astype(np.int8)) == 0) & ~text.is_in(["[]", "{}"]).to_numpy()
    is_blank = np.append(is_blank, True)
    owners = np.repeat(np.arange(len(text)), lists.lengths)
    kept = is_answer[lists.indices]
    owners, codes, words = owners[kept], lists.indices[kept], answers.to_list()
    if encoder.missing == "item":
        words += ["missing"] * ("missing" not in words)
        blanks = np.flatnonzero(is_blank)
        owners, codes = (
            np.append(owners, blanks),
            np.append(codes, np.full_like(blanks, words.index("missing"))),
        )
    labels = [f"{encoder.name}={word}" for word in words]
    return (
        labels,
        CSR.from_pairs(owners, codes, len(is_blank)),
        is_blank & (encoder.missing == "unknown"),
    )


def _words(parsed: ParsedValues, wanted: Flags, is_numeric: bool) -> list[str]:
    """`1,5` is spelled `1.5`, and `2.0` is `2`."""
    words = parsed.texts(wanted)
    if is_numeric:
        return [_SHORT_DECIMAL.sub(lambda m: ".".join(filter(None, m.groups())), x) for x in words]
    return words


def fit_encoders(
    sheet: Sheet, plan: Plan, tallies: Sequence[ValueCounts], context: ReadContext
) -> dict[int, ColumnEncoder]:
    """By place, for those of the plan's columns that yield items."""
    places = plan.items
    sheet.require_distinct_names(places)
    options, general = context.options, context.options.bins
    by_column = general if isinstance(general, Mapping) else {}
    binnings = {sheet.find(name): how for name, how in by_column.items()}
    general = DEFAULT_BINS if general is None or isinstance(general, Mapping) else general
    chosen = {*map(sheet.find, options.columns), *binnings}
    columns = parse_values([tally.values for tally in tallies])
    shown = {parsed.shown_mark for parsed in columns} - {None}
    agreed = shown.pop() if len(shown) == 1 else None
    encoders, remarks, refusals = {}, defaultdict(list), {}
    for place, parsed, (_, counts, n_blank) in zip(places, columns, tallies, strict=True):
        name = sheet.names[place]
        na_values, default_marks = sheet.marks(place, options)
        known = parsed.known(na_values, default_marks)
        encoder = ColumnEncoder(name, options.missing, na_values, options.decimal, default_marks)
        if place in plan.lists:
            encoders[place] = replace(encoder, split=plan.lists[place])
            remarks["An item for each of a cell's answers, in"].append(name)
            continue
        numbers = amounts(name, parsed, known, options.decimal, binnings.get(place) is not None)
        is_declared = name in sheet.categorical
        reason = _reason_to_leave_out(name, numbers, counts[known])
        if not known.any() or (reason and place not in chosen and not is_declared):
            remarks[reason or "Left out as empty"].append(name)
            continue
        encoder = replace(encoder, is_numeric=numbers is not None)
        binning: Any = None
        if numbers is not None:
            is_code = Fences.of(numbers).are_codes(numbers)
            is_key = heuristics.is_key_name(name)
            if is_code.any() and not is_key:
                codes = [
                    int(x) if x.is_integer() else x for x in np.unique(numbers[is_code]).tolist()
                ]
                refusals[name] = (
                    codes,
                    [*na_values, *parsed.texts(parsed.has_default_mark & default_marks)],
                )
            is_amount = len(np.unique(numbers[~np.isnan(numbers) & ~is_code])) > MOST_CATEGORIES
            is_amount = is_amount and not is_declared and not is_key
            binning = binnings.get(place, general if is_amount else None)
        if binning is not None:
            mark = options.decimal or parsed.mark(name, sheet.decimal, agreed)
            is_number = known & ~np.isnan(numbers := parsed.numbers(mark))
            fences = Fences.of(numbers[is_number])
            is_real = is_number & ~fences.are_codes(numbers)
            bins = bins_for(numbers[is_real], counts[is_real], binning, name)
            if 0 in bins.edges and numbers[is_real].min() >= 0:  # `under 0` was asked for
                fences = fences._replace(low=-np.inf)
            encoder = replace(encoder, bins=bins, mark=mark, fences=fences)
            has_words = (known & ~is_number).any()
            remarks["Binned" + ", but for values that are not numbers" * bool(has_words)].append(
                name
            )
        elif (n_blank or not known.all()) and _is_one_value(parsed, known, encoder.is_numeric):
            encoder = replace(encoder, missing="absent")
            remarks["Presence flags, where a blank means absent"].append(name)
        encoders[place] = encoder
    for remark, names in remarks.items():
        context.name(remark, names, loud=remark.startswith("Left out as") and "empty" not in remark)
    if refusals:
        context.warn(_offer_marks(refusals))
    if not encoders:
        raise InputError(" ".join(["No column yields items; columns= keeps some.", *context.notes]))
    return encoders


def _offer_marks(refusals: Mapping[Hashable, tuple[list[Any], list[Any]]]) -> str:
    """By column, its codes and its other marks, which a list of its own must repeat."""
    marks = {name: [*codes, *others] for name, (codes, others) in refusals.items()}
    found = (f"{name}={code}" for name, (codes, _) in refusals.items() for code in codes)
    flags = as_flags({"na_values": marks})
    return (
        f"Far from their column's other numbers, and kept apart from them: {listed(found)}. "
        f"If they stand for no answer, pass na_values={marks!r}, or {flags}"
    )


def amounts(
    name: Hashable, parsed: ParsedValues, known: Flags, decimal: str | None, is_binned: bool
) -> Floats | None:
    """The known values as numbers, NaN for a few words; None for a column of names or codes."""
    numbers = parsed.numbers(decimal)[known]
    n_words = np.count_nonzero(np.isnan(numbers))
    if n_words == len(numbers):
        if is_binned and n_words:
            raise InputError(f"The column {name!r} holds no numbers, so it cannot be binned.")
        return None
    is_code = parsed.has_leading_zero[known].any() or n_words > max(1, STRAY_WORDS * len(numbers))
    return None if is_code and not is_binned else numbers


def _is_one_value(parsed: ParsedValues, known: Flags, is_numeric: bool) -> bool:
    return known.sum() <= MOST_CATEGORIES and len({*_words(parsed, known, is_numeric)}) == 1


def _reason_to_leave_out(name: Hashable, numbers: Floats | None, counts: Ints) -> str | None:
    n_known, n_values = int(counts.sum()), len(counts)
    if n_values < n_known and n_values <= MANY_VALUES:
        return None
    is_key = heuristics.is_index_name(name) or heuristics.is_key_name(name)
    if n_values == n_known > 1 and is_key:
        return "Left out as row ids"
    if numbers is not None and not is_key:
        is_run = n_values == n_known >= MANY_VALUES and np.all(np.diff(np.sort(numbers)) == 1)
        return "Left out as row ids" if is_run else None
    is_text = n_values > max(MANY_VALUES, MOST * n_known) or n_values == n_known >= ENOUGH_ROWS
    return "Left out as free text or ids" if is_text else None
