"""What a cell or a column name looks like."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

import numpy as np

from itemsift.arrays import Floats
from itemsift.reading import thresholds

# All in lower case; cells match whatever their case.
_EXCEL_ERRORS = "#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"
MISSING = frozenset(["", "?", "na", "n/a", "nan", "null", "<na>", "nat", "\\n", *_EXCEL_ERRORS])
YES = frozenset(["true", "yes", "y", "t", "x", "checked", "✓"])
NO = frozenset(["false", "no", "n", "f", "unchecked"])
FLAGS = YES | NO | {"0", "1", "0.0", "1.0", "0,0", "1,0"}

TOTAL = re.compile(
    r"(?i)(?:grand |sub-?)?total[es]?(?::| \(.*\))?|totaal|summe|gesamt(?:summe|ergebnis)?"
)
FOOTNOTE = re.compile(
    r"(?i)(?:sources?|notes?): .*|\(?\d+ (?:rows?|records?)(?: \w+)?\)?|[©*] ?\w.* .*"
    r"|(?:generated|printed|exported|created|downloaded) (?:on|at|by|from|with)\b.*"
    r"|page \d+ of \d+|\W*end of report\W*"
)
LIST_LITERAL = r"(?s)^(?:\[.*\]|\{[^:]*\})$"  # as Python, JSON, R or SQL write a list or a set
RECORD_ID = re.compile(r"(?i)(?:t|tid|txn|trans|order|basket|id|#)?[ _-]?(\d{1,15})")
_NUMBER_OR_DATE = re.compile(r"[-+−(]?[$€£]?\s?[.,]?\d[\d\s.,:/TZ+e-]*[%€£)]?")  # noqa: RUF001
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}\b|\d{4}-\d\d-\d\dT|\d\d?:\d\d")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|\d+")
_INDEX = re.compile(r"(?i)|unnamed: \d+|index|row|#|n[or]\.?|seqn|(?:case|serial)[ _]?(?:id|no)")
_NUMBERED = re.compile(r"(\D*)(\d+)")

_RECORD = "transaction trans txn tx tid order invoice basket receipt cart bill ticket session visit"
_RECORD += " encounter admission sale purchase document doc"
_OWNER = "member customer client user patient person respondent household subject account"
_ITEM = "item product sku stock article description goods upc ean barcode diagnosis drug medication"
_ITEM += " icd tag word term page movie title"
_KEY = "id ids no nr num number key code ref name s"
_ROLES = {"record": _RECORD.split(), "owner": _OWNER.split(), "item": _ITEM.split()}
_KEYS = _KEY.split()
_ROLE_NAMES = {
    role: re.compile(rf"(?:line|sales)?(?:{'|'.join(words)})+(?:{'|'.join(_KEYS)}|list)?")
    for role, words in _ROLES.items()
}


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def are_flags(cells: Iterable[str]) -> bool:
    return all(cell.lower() in FLAGS or is_missing(cell) for cell in cells)


def is_number_or_date(cell: str) -> bool:
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def is_date(cell: str) -> bool:
    return _DATE.match(cell) is not None


def words_of(name: Hashable) -> list[str]:
    """`InvoiceNo` and `invoice_no` both give `invoice`, `no`."""
    return [word.lower() for word in _WORD.findall(str(name))]


@lru_cache(1 << 14, typed=True)
def role_of(name: Hashable) -> str | None:
    """What the column seems to identify: a `record`, its `owner`, or an `item`."""
    joined = "".join(words_of(name))
    if joined == "id":
        return "record"
    return next((role for role, names in _ROLE_NAMES.items() if names.fullmatch(joined)), None)


def is_key_name(name: Hashable) -> bool:
    """Whether a column of this name would hold codes rather than amounts."""
    last = "".join(words_of(name)[-1:])
    return role_of(name) is not None or last in ("id", "code", "zip", "zipcode", "postcode", "key")


def is_index_name(name: Hashable) -> bool:
    return _INDEX.fullmatch(str(name)) is not None


def is_serial(numbers: Floats, least_run: float = np.inf) -> bool:
    """Whether they are whole, distinct, and so close that amounts would have had repeats.

    It is enough if `least_run` or more leave no gap.
    """
    if len(numbers) < 2 or not np.all((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)):
        return False
    steps = np.diff(np.sort(numbers.astype(np.int64)))
    room = steps.sum() // max(1, np.gcd.reduce(steps)) + 1  # the values that they could take
    is_close = len(numbers) ** 2 / 2 / room >= thresholds.EXPECTED_REPEATS
    return bool(steps.all() and (is_close or least_run <= len(numbers) == steps.sum() + 1))


def stem_of(name: Hashable) -> str | None:
    """`Item 3` gives `Item `; a name that does not end in a number gives None."""
    match = _NUMBERED.fullmatch(str(name))
    return match[1] if match else None


def columns_of(rows: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    return list(zip_longest(*rows, fillvalue=""))
