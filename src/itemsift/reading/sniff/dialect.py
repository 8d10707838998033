"""The separator and the comments of delimited text."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice, repeat

from itemsift.errors import InputError
from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.plan import undecided
from itemsift.reading.sniff.header import is_header
from itemsift.reading.sniff.sample import Sample, share
from itemsift.reading.sources.delimited import Delimited
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, MOST, NEARLY_ALL, SOME

_SEPARATORS = "\t;|,"  # on equal evidence the first wins: commas also occur in names and numbers
_QUOTED = re.compile(r'"[^"]*"')
_DECLARED = re.compile(rb'"?sep=(.)"?[,;]*\r?\n')  # Excel's first line
_COMMENT = re.compile(r"(#[ #]|% |// |#\r?$)")
_NUMBERS = re.compile(r"\d+(?: \d+){2,}")
_WORDED_COMMENT = re.compile(rb"(?m)^[#%].*\n")


def settle_dialect(text: Delimited, context: ReadContext) -> None:
    """Give the text its separator, comment marks and notation, and start it below any comments."""
    options, file = context.options, text.file
    if file.start.isspace() and all(map(bytes.isspace, file.pieces())):
        raise InputError(f"{file.name} is empty.")
    declared = _DECLARED.match(file.start)
    is_open = options.skip_rows is None and not options.comment
    text.start += bool(declared and options.skip_rows is None)
    head = text.head(thresholds.MANY_ROWS)
    notation = options.notation or ("spmf" if _is_spmf(head) else None)
    marks, top = options.comment, list[str]()
    if notation == "spmf":
        marks = marks or ("#", "%", "@")
    elif is_open:
        top = _top_comments(file.start.split(b"\n", text.start)[-1] if declared else file.start)
        marks = tuple(sorted({line[:2] for line in top if line[1:].strip()}))
        marks = marks or _among_numbers(head)
    text.start += len(top)
    head = text.head(thresholds.MANY_ROWS) if top else head
    text.dialect = text.dialect._replace(comment=marks, notation=notation)
    sep = options.sep or (declared[1].decode() if declared else _separator(text, head, context))
    text.dialect = text.dialect._replace(sep=sep)
    while top and _is_row(text):
        text.start, text.dialect = text.start - 1, text.dialect._replace(comment=())
        top.pop()
    context.dropped(len(top), "comment line", "at the top")


def _is_spmf(head: bytes) -> bool:
    """SPMF's names of items, its `items:total:utilities`, or its sequences."""
    lines = _WORDED_COMMENT.sub(b"", head[: thresholds.SAMPLE_BYTES]).splitlines()[:-1]
    shape = rb"\d[\d ]*:[-\d.]+:[-\d. ]+|\d[-\d ]* -1 -2 *"
    is_listed = all(re.fullmatch(shape, line) for line in lines) and b" " in b"".join(lines)
    return is_listed or head.startswith((b"@CONVERTED", b"@ITEM="))


def _top_comments(text: bytes) -> list[str]:
    lines, start = list[str](), 0
    while text[start : start + 1] in (b"#", b"%", b"/"):
        stop = text.index(b"\n", start)
        if not _COMMENT.match(line := text[start:stop].decode()):
            break
        lines, start = [*lines, line], stop + 1
    return lines


def _among_numbers(head: bytes) -> tuple[str, ...]:
    """A few marked lines among lines of numbers cannot be data."""
    if not (marks := tuple(mark for mark in "#%" if mark.encode() in head)):
        return ()
    rest, n_marked = _WORDED_COMMENT.subn(b"", head)
    is_few = n_marked < rest.count(b"\n")
    return marks if is_few and re.fullmatch(rb"[\d\s,;]*", rest) else ()


def _is_row(text: Delimited) -> bool:
    """Whether what looks like the last comment is a header, as `# of kids,region` is, or data."""
    plain = replace(text, start=text.start - 1, dialect=text.dialect._replace(comment=()))
    cells, *rows = list(filter(None, plain.rows(thresholds.SAMPLE_ROWS))) or [[]]
    if text.sep == " " or len(rows) < 2:
        return False
    fits = len(cells) == len(rows[0]) > 1 and Sample(rows).is_rectangular
    if fits and not is_header(rows[0], Sample(rows[1:]), thresholds.CLEAR_CHANCE, True):
        return is_header(cells, Sample(rows), thresholds.HEADER_CHANCE, True) or any(
            cells[0] in row for row in rows
        )
    return any(cells[0] in row[1:] for row in rows)


def _separator(text: Delimited, head: bytes, context: ReadContext) -> str:
    marks = tuple(text.dialect.comment)
    present = [sep for sep in _SEPARATORS.encode() if sep in text.file.start]
    lines = _lines(head, marks)
    if present and not any(chr(sep) in line for line in lines for sep in present):
        rest = text.file.start.split(b"\n", text.start + len(lines))[-1]  # if sorted by length
        first = min((rest.find(sep) for sep in present if sep in rest), default=len(rest))
        later = _lines(rest[rest.rfind(b"\n", 0, first) + 1 :][: len(head)], marks)
        lines = later if any(chr(sep) in "".join(later) for sep in present) else lines
    evidence = {sep: _evidence(sep, lines) for sep in map(chr, present or b",")}
    sep = max(evidence, key=evidence.__getitem__)
    if not any(sep in line.strip() for line in lines):
        is_quoted = b"," in head and share(line.strip() == "_" for line in lines) > MOST
        has_letters = re.search(rb"[^\d\s]", head[: thresholds.SAMPLE_BYTES])
        return "," if is_quoted or (has_letters and _are_names(lines, context)) else " "
    is_rare = evidence[sep] < FEW and share(" " in line.strip() for line in lines) > MOST
    cells = (cell.strip() for line in lines for cell in line.split(sep))
    if is_rare or (sep == "\t" and share(map(_NUMBERS.fullmatch, cells)) > SOME):
        raise undecided(f"spaces or {sep!r} separate the items", "sep='space'", f"sep={sep!r}")
    return sep


def _lines(head: bytes, marks: tuple[str, ...]) -> list[str]:
    lines = _QUOTED.sub("_", head.decode(errors="ignore")).split("\n")
    return list(
        islice((x for x in lines if x.strip() and not x.startswith(marks)), thresholds.SAMPLE_ROWS)
    )


def _evidence(sep: str, lines: list[str]) -> float:
    """The share of lines that hold the separator; plus 1 if nearly all hold it equally often."""
    counts = Counter(map(str.count, lines, repeat(sep)))
    for commonest, times in counts.most_common(1):
        if commonest and times >= NEARLY_ALL * len(lines):
            return 1 + times / len(lines)
    return share(sep in line.strip() for line in lines)


def _are_names(lines: list[str], context: ReadContext) -> bool:
    """Whether each line is one name, such as `whole milk`.

    Words in baskets combine freely, so there are more different lines than words, and many a line
    is part of another.
    """
    if share(line.count(" ") >= thresholds.NAME_WORDS for line in lines) > MOST:
        return False
    phrases = {frozenset(line.split()): line.strip() for line in lines}
    words = set().union(*phrases)
    if max(map(len, phrases), default=0) < 2 or len(words) < len(phrases):
        return False
    if share(len(word) >= thresholds.SHORTEST_WORD and word.isalpha() for word in words) < MOST:
        return False
    example = max(phrases.values(), key=len)
    n_uses = sum(map(len, phrases))
    are_parts = share(any(a < b for b in phrases) for a in phrases) > SOME
    if not are_parts and thresholds.LEAST_ROWS <= len(phrases) <= MOST * len(lines):
        context.warn(
            f"Took each line as one name, such as {example[:60]!r}; sep='space' cuts them."
        )
        return True
    is_short = len(lines) < ENOUGH_ROWS
    if not is_short and len(phrases) >= thresholds.LEAST_ROWS and len(words) < MOST * n_uses:
        return False  # long baskets of many items
    if are_parts or (is_short and (n_uses > len(words) or len(phrases) == 1)):
        context.warn(f"Cut lines such as {example[:60]!r} into words; sep=',' keeps them whole.")
        return False
    question = f"a line such as {example[:60]!r} is one name or several"
    raise undecided(question, "sep=',' for one,", "sep='space' for several")
