"""One call of `read`: its options, and what it has to tell the user."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from itemsift.reading.options import Options
from itemsift.text import plural


@dataclass
class Job:
    options: Options
    from_file: bool = False
    guessed: bool = False  # whether the layout was decided from the content
    notes: list[str] = field(default_factory=list)

    def dropped(self, number: int, noun: str, reason: str = "") -> None:
        if number:
            self.notes.append(f"Dropped {plural(int(number), noun)}{reason and ' '}{reason}.")

    def name(self, what: str, names: Iterable[Hashable]) -> None:
        if text := listed(names):
            self.notes.append(f"{what}: {text}.")


def listed(names: Iterable[Hashable], most: int = 8) -> str:
    """`a, b, c and 2 more`."""
    texts = [str(name)[:60] or "(unnamed)" for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
