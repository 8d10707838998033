"""Wording shared by messages, explanations and printed results."""

import sys
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress


def printable(value: object) -> str:
    """The value as text that a terminal cannot act on: control characters become escapes."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def width(text: str) -> int:
    """How many columns of a terminal the text fills."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def braces(items: Iterable[object]) -> str:
    """An itemset as `{bread, milk}`."""
    return "{" + ", ".join(map(printable, items)) + "}"


def plural(number: int, noun: str) -> str:
    """`1 record`, `9,835 records`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[Hashable], most: int = 8) -> str:
    """`a, b, c and 2 more`."""
    texts = [str(name)[:60] or "(unnamed)" for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def joined(names: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def note(message: str) -> None:
    """Tell the user something on standard error, apart from the results."""
    if sys.stderr is not None:  # or else `print` would put it among the results
        with suppress(OSError, ValueError):  # that nobody is listening is no reason to stop
            print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)
