"""What a cell or a column name looks like."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import groupby

# All in lower case; cells match whatever their case.
_EXCEL_ERRORS = "#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"
MISSING = frozenset(["", "?", "na", "n/a", "nan", "null", "<na>", "nat", "\\n", *_EXCEL_ERRORS])
YES = frozenset(["true", "yes", "y", "t", "x", "checked", "✓"])
NO = frozenset(["false", "no", "n", "f", "unchecked"])
FLAGS = YES | NO | {"0", "1", "0.0", "1.0", "0,0", "1,0"}

_NUMBER_OR_DATE = re.compile(r"[-+−(]?[$€£]?\s?[.,]?\d[\d\s.,:/TZ+e-]*[%€£)]?")  # noqa: RUF001
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}\b|\d{4}-\d\d-\d\dT|\d\d?:\d\d")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|\d+")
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


def is_number_or_date(cell: str) -> bool:
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def is_date(cell: str) -> bool:
    return _DATE.match(cell) is not None


def words_of(name: Hashable) -> list[str]:
    """`InvoiceNo` and `invoice_no` both give `invoice`, `no`."""
    return [word.lower() for word in _WORD.findall(str(name))]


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
    return re.fullmatch(r"|unnamed: \d+|index|row|#", str(name).lower()) is not None


def stem_of(name: Hashable) -> str | None:
    """`Item 3` gives `Item `; a name that does not end in a number gives None."""
    match = _NUMBERED.fullmatch(str(name))
    return match[1] if match else None


def share(flags: Sequence[object]) -> float:
    return sum(map(bool, flags)) / len(flags) if flags else 0.0


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if not is_missing(cell)]


def is_numeric(cells: Sequence[str]) -> bool:
    return share([is_number_or_date(cell) for cell in filled(cells[:200])]) >= 0.9


def repeating(rows: Sequence[Sequence[str]]) -> float:
    """The share of rows that hold some value twice, as a table's do and a basket does not."""
    return share([len(set(cells)) < len(cells) for cells in map(filled, rows)])


def pooled(columns: Sequence[Sequence[str]]) -> bool:
    """Whether the values that recur mostly do so across columns, as items in baskets do."""
    known = [filled(column) for column in columns]
    counts = Counter(cell for column in known for cell in column)
    homes = Counter(cell for column in known for cell in set(column))
    return share([homes[cell] > 1 for cell, count in counts.items() if count > 1]) >= 0.5


def padded(rows: Sequence[Sequence[str]]) -> bool:
    """Whether rows are of many lengths, with blanks only at the end."""
    known = [filled(row) for row in rows]
    no_gaps = all(cells == list(row[: len(cells)]) for cells, row in zip(known, rows, strict=True))
    return no_gaps and max(Counter(map(len, known)).values()) < 0.9 * len(rows)


def groups_items(keys: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether `keys` come in many short runs, within which `cells` differ, as order lines do."""
    n, n_keys = len(keys), len(set(keys))
    n_runs = sum(1 for _ in groupby(keys))
    in_runs = max(3, n / 60) <= n_keys <= n / 1.2 and n_runs <= 1.1 * n_keys
    return in_runs and len(set(zip(keys, cells, strict=True))) >= 0.8 * n and len(set(cells)) < n


def padding(rows: Sequence[Sequence[str]]) -> set[str]:
    """Markers such as NA that fill up rows to one length: they end some rows, and start none."""
    last = {row[-1] for row in rows if row[-1] and is_missing(row[-1])}
    first = {row[0] for row in rows if len(set(row)) > 1}
    return last - first if len(set(map(len, rows))) == 1 else set()
