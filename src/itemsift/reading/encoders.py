"""How each column of a table becomes items. That needs only the columns' profiles."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Floats, Ints
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading import thresholds
from itemsift.reading.bins import DEFAULT_BINS, bins_for
from itemsift.reading.context import ColumnEncoder, ReadContext
from itemsift.reading.heuristics import is_key_name
from itemsift.reading.numbers import is_marker
from itemsift.reading.plan import Plan, as_flags
from itemsift.reading.profiles import Profile
from itemsift.reading.refusals import Fences, look_like_codes
from itemsift.reading.sheet import Sheet, as_text
from itemsift.reading.splitting import split_cells
from itemsift.text import listed

UNKNOWN, ABSENT = -1, -2
_SHORT_DECIMAL = re.compile(r"^(-?\d+)(?:[.,]0|,(\d\d?))$")


class ValueItems(NamedTuple):
    """What the values of a column stand for: a place in `labels`, UNKNOWN or ABSENT."""

    labels: list[str]
    of_value: Ints
    of_blank: int


def items_of(encoder: ColumnEncoder, column: Profile) -> ValueItems:
    is_word = known = column.without(encoder.na_values, encoder.default_marks)
    of_value, code_of = np.empty(len(known), np.int32), dict[str, int]()
    if encoder.bins:
        numbers = column.parsed.numbers(encoder.decimal or column.mark(encoder.mark))
        of_value[:] = encoder.bins.of(numbers)
        is_word = known & (np.isnan(numbers) | encoder.fences.are_codes(numbers))
        code_of = {label: code for code, label in enumerate(encoder.bins.labels)}
    words = _words(column, is_word, encoder.is_numeric)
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
        owners = np.append(owners, blanks)
        codes = np.append(codes, np.full_like(blanks, words.index("missing")))
    lists = CSR.from_pairs(owners, codes, len(is_blank))
    labels = [f"{encoder.name}={word}" for word in words]
    return labels, lists, is_blank & (encoder.missing == "unknown")


def _words(column: Profile, wanted: Flags, is_numeric: bool) -> list[str]:
    """`1,5` is spelled `1.5`, and `2.0` is `2`."""
    words = column.texts(wanted)
    if is_numeric:
        return [_SHORT_DECIMAL.sub(lambda m: ".".join(filter(None, m.groups())), x) for x in words]
    return words


def fit_encoders(
    sheet: Sheet, plan: Plan, columns: Sequence[Profile], context: ReadContext
) -> dict[int, ColumnEncoder]:
    """By place, for those of the plan's columns that yield items."""
    sheet.require_distinct_names(plan.items)
    options, binnings = context.options, sheet.binnings(context.options)
    general = DEFAULT_BINS if isinstance(options.bins, Mapping | None) else options.bins
    chosen = {*map(sheet.find, options.columns), *binnings}
    shown = {column.parsed.shown_mark for column in columns} - {None}
    agreed = shown.pop() if len(shown) == 1 else None
    encoders, remarks, refusals = {}, defaultdict(list), {}
    for column in columns:
        place, name, (na_values, default_marks) = column.place, column.name, column.marks
        encoder = ColumnEncoder(name, options.missing, na_values, options.decimal, default_marks)
        if place in plan.lists:
            encoders[place] = replace(encoder, split=plan.lists[place])
            remarks["An item for each of a cell's answers, in"].append(name)
            continue
        is_numeric = column.holds_amounts(binnings.get(place) is not None)
        may_be_amount = is_numeric and not is_key_name(name)
        reason = _reason_to_leave_out(column, may_be_amount)
        if not column.n_known or (reason and place not in chosen and not column.is_categorical):
            remarks[reason or "Left out as empty"].append(name)
            continue
        encoder = replace(encoder, is_numeric=True) if is_numeric else encoder
        binning = binnings.get(place) if is_numeric else None
        if may_be_amount:
            is_code = _are_codes(column.numbers)
            if is_code.any():
                refusals[column] = np.unique(column.numbers[is_code])
            n_values = len({*column.numbers[column.known & ~column.is_word & ~is_code].tolist()})
            if n_values > thresholds.MOST_CATEGORIES and not column.is_categorical:
                binning = binnings.get(place, general)
        if binning is not None:
            encoder = _with_bins(encoder, column, binning, column.mark(agreed))
            but = ", but for values that are not numbers" if column.n_words else ""
            remarks["Binned" + but].append(name)
        elif column.n_known < column.n_rows and _is_one_value(column, is_numeric):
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


def _are_codes(numbers: Floats) -> Flags:
    found = look_like_codes(numbers)
    return Fences.of(numbers).are_codes(numbers) if found.any() else found


def _with_bins(encoder: ColumnEncoder, column: Profile, binning: Any, mark: str) -> ColumnEncoder:
    numbers = column.exact_numbers(mark)
    fences = Fences.of(numbers)
    is_real = ~np.isnan(fences.without_codes(numbers))
    bins = bins_for(numbers[is_real], column.counts[is_real], binning, column.name)
    if 0 in bins.edges and numbers[is_real].min() >= 0:  # `under 0` was asked for
        fences = fences._replace(low=-np.inf)
    return replace(encoder, bins=bins, mark=mark, fences=fences)


def _offer_marks(refusals: Mapping[Profile, Floats]) -> str:
    """A column's own list must repeat its other marks."""
    found, marks = list[str](), {}
    for column, numbers in refusals.items():
        codes = [int(x) if x.is_integer() else x for x in numbers.tolist()]
        defaults = column.texts(column.parsed.has_default_mark & column.marks[1])
        marks[column.name] = [*codes, *column.marks[0], *defaults]
        found += (f"{column.name}={code}" for code in codes)
    return (
        f"Far from their column's other numbers, and kept apart from them: {listed(found)}. "
        f"If they stand for no answer, pass na_values={marks!r}, or "
        f"{as_flags({'na_values': marks})}"
    )


def _is_one_value(column: Profile, is_numeric: bool) -> bool:
    return column.n_values == 1 or (is_numeric and len({*_words(column, column.known, True)}) == 1)


def _reason_to_leave_out(column: Profile, may_be_amount: bool) -> str | None:
    if column.holds_ids:
        return "Left out as row ids"
    most = max(thresholds.MANY_VALUES, thresholds.MOST * column.n_known)
    is_text = column.is_distinct and column.n_known >= thresholds.ENOUGH_ROWS
    is_text = is_text or column.n_values > most
    return "Left out as free text or ids" if is_text and not may_be_amount else None
