"""The plan for a table: which columns are ids, and which hold several answers in a cell."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import LIST_LITERAL
from itemsift.reading.numbers import numbers_in, parse_values
from itemsift.reading.plan import Plan
from itemsift.reading.sheet import Sheet, ValueCounts, as_text
from itemsift.reading.splitting import split_cells
from itemsift.reading.thresholds import FEW, MANY_VALUES, MOST


def table_plan(
    sheet: Sheet, ids: list[int], columns: list[int], weights: list[int], context: ReadContext
) -> Plan:
    options = context.options
    if context.like and context.like.rules:  # they have settled all this
        return Plan("table", items=columns, ids=ids)
    binned = {*map(sheet.find, options.bins)} if isinstance(options.bins, Mapping) else set()
    unsettled = [place for place in columns if place not in binned]
    may_be_ids = len(columns) > 1 and not options.columns and options.frequency is None
    numbering = [
        x
        for x in unsettled
        if may_be_ids and is_ascending(sheet, x) and sheet.distinct_share(x) == 1
    ]
    context.name("Left out as row ids", (sheet.names[place] for place in numbering), loud=True)
    items = [place for place in columns if place not in numbering]
    lists = _lists(sheet, unsettled, context)
    return Plan("table", items=items, ids=ids, left_out=weights + numbering, lists=lists)


def is_ascending(sheet: Sheet, place: int) -> bool:
    """Whether the first cells are whole numbers, each above the last."""
    cells = sheet.sample[place]
    if (
        len(cells) < MANY_VALUES
        or len(set(cells)) < len(cells)
        or sheet.names[place] in sheet.categorical
    ):
        return False
    numbers = numbers_in(cells)
    return bool(np.all(np.diff(numbers) > 0) and np.all(numbers == np.floor(numbers)))


def _lists(sheet: Sheet, columns: Sequence[int], context: ReadContext) -> dict[int, str]:
    """By place, what separates the answers."""
    options = context.options
    if options.split_by_column is not None:
        asked = {sheet.find(name): sep for name, sep in options.split_by_column.items()}
        found = {place: sep for place, sep in asked.items() if sep and place in columns}
        columns = [place for place in columns if place not in asked]
    else:
        found = {}
    tried: Mapping[int, tuple[str, ...]]
    if options.split:
        tried = dict.fromkeys(columns, (options.split,))
    else:
        tried = {place: seps for place in columns if (seps := _separators(sheet, place))}
    for (place, seps), tally in zip(tried.items(), sheet.tallies(list(tried)), strict=True):
        if sep := next((x for x in seps if _holds_answers(tally, x, bool(options.split))), None):
            found[place] = sep
    if options.split and not found:
        context.warn(f"No column holds lists of answers with {options.split!r} between them.")
    return found


def _separators(sheet: Sheet, place: int) -> tuple[str, ...]:
    if sheet.names[place] in sheet.declared_missing:  # its file says what its values are
        return ()
    text = "".join(sheet.sample[place])
    return tuple(sep for sep in ";|," if sep in text or (sep == "," and "[" in text))


def _holds_answers(tally: ValueCounts, sep: str, is_given: bool) -> bool:
    if tally.values.dtype.is_numeric():
        return False
    (parsed,) = parse_values([tally.values])
    known = parsed.known((), True)
    text, counts = as_text(tally.values).filter(known), tally.counts[known]
    if not np.isnan(parsed.numbers(None)[known]).any():  # 1,5 is a number
        return False
    are_literals = sep == "," and text.str.contains(LIST_LITERAL).all()
    if not (are_literals or text.str.contains(sep, literal=True).any()):
        return False
    lists, answers = split_cells(text, sep)
    homes = lists.transposed(len(answers))  # by answer, the distinct cells that hold it
    uses = homes.sums(counts)
    if len(answers) > MANY_VALUES and uses[uses == 1].sum() > MOST * uses.sum():  # free text
        return False
    if is_given or are_literals:
        return True
    # It is plain if lists differ in length, and answers recur in other company and other places.
    is_list = lists.lengths > 1
    if counts[is_list].sum() < FEW * counts.sum() or len(np.unique(lists.lengths)) < 2:
        return False
    is_first = np.zeros(len(lists.indices), bool)
    is_first[lists.indptr[:-1][lists.lengths > 0]] = True
    moving = np.intersect1d(lists.indices[is_first], lists.indices[~is_first])
    if not len(moving) or uses[homes.lengths > 1].sum() <= MOST * uses.sum():
        return False
    # Parts that never come apart are one answer with a comma in it.
    common = np.flatnonzero(homes.lengths > 2).tolist() if sep == "," else ()
    return max(Counter(homes.row(answer).tobytes() for answer in common).values(), default=1) == 1
