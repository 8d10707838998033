"""Deciding a sheet's layout and the part that each column plays. In doubt, it asks."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from itemsift.errors import InputError
from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import FLAGS, role_of, stem_of
from itemsift.reading.options import ReadConfig
from itemsift.reading.plan import Plan, undecided
from itemsift.reading.profiles import Profile, confirmed, profiles, some_rows
from itemsift.reading.refusals import LEAST_CODE, Fences
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.baskets import are_baskets
from itemsift.reading.sniff.jobs import labelling_columns, numbers_rows, offer_jobs, weight_columns
from itemsift.reading.sniff.lists import list_separator, table_lists
from itemsift.reading.sniff.long import OrderLines
from itemsift.reading.sniff.rows import is_sum
from itemsift.reading.sniff.sample import Sample, share
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, MOST_CATEGORIES, NEARLY_ALL, SOME


def layout_plan(sheet: Sheet, ids: list[int], places: list[int], context: ReadContext) -> Plan:
    """`places` are those of the columns that may yield items."""
    options, layout = context.options, context.options.implied_layout
    design = [x for name in options.design for x in sheet.matching(name) if x in places]
    places = [place for place in places if place not in design]
    lines = OrderLines(sheet, places, ids, design, options)
    if layout == "long" or (layout is None and lines.are_named()):  # which loads few columns
        return lines.plan()
    columns = profiles(sheet, places, options)
    unnamed = confirmed(sheet, [x for x in columns if x.name == "" and not x.n_known], options)
    weights = [column.place for column in weight_columns(sheet, columns, options)]
    unused = {*weights, *(column.place for column in unnamed if not len(column.values))}
    columns = [column for column in columns if column.place not in unused]
    labelling = [] if options.columns or layout == "table" else labelling_columns(columns, options)
    content = [column for column in columns if column not in labelling]
    unused.update(x.place for x in columns if not (sheet.named or len(x.values)))  # spare commas
    lines.places, lines.aside = [x for x in lines.places if x not in unused], design + weights
    if layout is None and content:
        if _is_onehot(sheet, content, options):
            is_asked = any(_is_answer(sheet, item) for item in options.wanted)
            layout = "table" if is_asked else "onehot"
        elif _hold_baskets(content, sheet.named, bool(options.columns)):
            layout = "baskets"
        elif lines.are_likely(content):
            return lines.plan()
        else:
            _refuse_mixed(sheet, content, options)
    if not context.like:
        offer_jobs(sheet, columns, weights, context)
    if layout in (None, "table"):
        return _table_plan(sheet, ids, columns, weights, context)
    keys = ids or [x.place for x in labelling if x.role in ("record", "owner")][:1]
    left_out = [column.place for column in labelling if column.place not in keys]
    context.name("Left out as ids, sizes or totals", (x.name for x in labelling), bool(left_out))
    if layout == "onehot":
        _refuse_totals(content)
    is_padded = content and layout == "baskets" and not options.na_by_column
    fillers = Sample(some_rows(content)).padding if is_padded else ()
    items = [column.place for column in content]
    return Plan(str(layout), items=items, ids=keys, left_out=left_out + weights, padding=fillers)


def _table_plan(
    sheet: Sheet, ids: list[int], columns: list[Profile], weights: list[int], context: ReadContext
) -> Plan:
    options, items = context.options, [column.place for column in columns]
    if context.like and context.like.rules:  # they have settled all this
        return Plan("table", items=items, ids=ids)
    binned = sheet.binnings(options)
    unsettled = [column for column in columns if column.place not in binned]
    may_be_ids = len(columns) > 1 and not options.columns and options.frequency is None
    numbering = [x.place for x in unsettled if may_be_ids and numbers_rows(x)]
    numbering = [place for place in numbering if sheet.distinct_share(place) == 1]
    context.name("Left out as row ids", (sheet.names[place] for place in numbering), loud=True)
    lists = table_lists(sheet, [x for x in unsettled if x.place not in numbering], context)
    items = [place for place in items if place not in numbering]
    return Plan("table", items=items, ids=ids, left_out=weights + numbering, lists=lists)


def _is_answer(sheet: Sheet, item: str) -> bool:
    """Whether it is written as a table's items are: `column=value`."""
    return not sheet.matching(item) and bool(sheet.matching(item.partition("=")[0]))


def _is_item(column: Profile) -> bool:
    """Whether it holds flags, and not both gaps and an outright "no", which is worth keeping."""
    has_gaps = column.n_known < column.n_rows
    return column.holds_flags and not (has_gaps and {"no", "n"} & {*map(str.lower, column.cells)})


def _share_absent(columns: Sequence[Profile]) -> float:
    return 1 - sum(int(x.counts[x.yes].sum()) for x in columns) / sum(x.n_rows for x in columns)


def _is_onehot(sheet: Sheet, columns: list[Profile], options: ReadConfig) -> bool:
    if options.missing == "item" or any(x.n_words and not x.holds_flags for x in columns):
        return False
    columns, first_rows = confirmed(sheet, columns, options), columns
    if all(column.holds_flags for column in columns):
        return any(column.yes.any() for column in columns) and all(map(_is_item, columns))
    if len(columns) < 2 or any(column.n_words for column in columns):
        return False
    keys = (column for column in columns if column.role in ("record", "owner"))
    if any(len(key.values) > MOST_CATEGORIES for key in keys):  # lines of numbers
        return False
    others = (x.numbers[x.known & (x.numbers != 0) & (x.numbers != 1)] for x in columns)
    if all(Fences(-1, LEAST_CODE).are_codes(numbers).all() for numbers in others):
        return False  # flags, but for refusal codes such as 9
    absent, lacking = _share_absent(columns), share(_share_absent([x]) for x in columns)
    are_counts = all(column.holds_whole_numbers for column in columns)  # if not, perhaps money
    least = thresholds.TABLE_ZEROS if are_counts else thresholds.ONEHOT_ZEROS
    if absent < least or lacking < NEARLY_ALL:
        return False
    if _hold_baskets(first_rows, sheet.named, False):
        return False
    if absent < thresholds.ONEHOT_ZEROS or not are_counts:
        question = "these numbers are amounts of items or the answers in a table"
        raise undecided(question, "layout='onehot'", "layout='table'")
    return True


def _hold_baskets(columns: Sequence[Profile], is_named: bool, is_chosen: bool) -> bool:
    """Whether the columns are interchangeable places for items."""
    if len(columns) < 2 or any(x.values.dtype.is_nested() for x in columns):
        return False
    stems = {stem_of(column.name) for column in columns}
    is_numbered = len(stems) == 1 and None not in stems
    sizes = [int(x.counts[x.known & (x.numbers != 0)].sum()) for x in columns]
    fill_up = all(a >= b for a, b in pairwise(sizes))  # from the left, as counts of items do not
    if not (is_numbered or is_chosen or not is_named or (fill_up and sizes[0] > sizes[-1])):
        return False
    if list_separator(columns[0]):
        return False
    body = Sample(some_rows(columns))
    if not is_named:
        return are_baskets(body, None)
    if is_numbered and role_of(min(map(str, stems))) == "item" and (fill_up or columns[0].n_words):
        return len(body.cells - FLAGS) > MOST_CATEGORIES or body.repeating < SOME  # else a scale's
    if any(column.holds_amounts(False) for column in columns):  # as a lottery's draws are
        are_drawn = all(x.holds_whole_numbers for x in columns) and not body.repeating
        are_enough = body.is_padded or len(body) >= thresholds.MANY_ROWS
        are_places = (is_numbered or is_chosen) and are_drawn and are_enough
    else:
        are_places = is_numbered or (body.is_padded and (is_chosen or stems == {None}))
    return are_places and body.repeating < FEW and body.is_pooled


def _refuse_mixed(sheet: Sheet, columns: list[Profile], options: ReadConfig) -> None:
    """Baskets or one-hot columns, beside others."""
    groups = defaultdict(list)
    for column in columns:
        groups[stem_of(column.name)].append(column)
    for stem, group in groups.items():
        is_part = stem not in (None, "column", "") and 2 < len(group) < len(columns)
        if is_part and _hold_baskets(group, sheet.named, False):
            others = [x.place for x in columns if stem_of(x.name) != stem]
            raise InputError(
                f"These columns seem to hold baskets: {sheet.listed([x.place for x in group])}. "
                f"The others do not: {sheet.listed(others, 20)}. Pass layout='baskets' with "
                "columns=, or layout='table'."
            )
    flags, others = list(filter(_is_item, columns)), [x.place for x in columns if not _is_item(x)]
    is_nearly = options.missing != "item" and 0 < len(others) <= FEW * len(columns)
    if is_nearly and _share_absent(flags) > 1 - SOME:
        raise InputError(
            f"The columns seem to be one-hot, except for: {sheet.listed(others)}. Name those in "
            "id= or exclude=, or pass layout='table'."
        )


def _refuse_totals(columns: Sequence[Profile]) -> None:
    has_counts = len(columns) > 2 and not all(column.holds_flags for column in columns)
    if has_counts and columns[0].n_rows > ENOUGH_ROWS and all(is_sum(x, -1) for x in columns):
        raise InputError(
            "The last row holds the totals of the columns. Remove it (from a file, skip_footer=1)."
        )
