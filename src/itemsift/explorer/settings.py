"""The settings that a page may change, and messages about them in the page's words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from itemsift.data.dataset import Dataset
from itemsift.data.labels import as_list
from itemsift.results.plain import plain


class Setting(NamedTuple):
    name: str  # of the option
    label: str
    control: Literal["number", "choice", "switch", "name", "names"]
    hint: str = ""
    choices: Sequence[tuple[Any, str]] = ()  # values, with their labels
    required: bool = False

    def shown(self, value: Any) -> Any:
        """An option's value as its control holds it."""
        if self.control in ("name", "names"):
            return [] if value is None else list(map(str, as_list(value)))
        return plain(value)


def size_setting(label: str, least: int, first: Any = "auto") -> Setting:
    sizes = dict.fromkeys(["auto", *range(least, 9), first, None])
    return Setting("max_size", label, "choice", choices=[(n, str(n or "any")) for n in sizes])


def design_settings(data: Dataset) -> list[Setting]:
    cluster = Setting("cluster", "Allow for repeats by", "name", "customer column")
    adjusts = "for basket size and repeat customers, where the data shows them"
    return [
        Setting("given", "Compare within the same", "names", "column or size"),
        *[cluster] * bool(data.record_column_names),
        Setting("adjust", "Allow automatically", "switch", adjusts),
    ]


def relabelled(message: str, labels: Mapping[str, str]) -> str:
    """With labels for the options that it names, and no flags. The user's quoted text stays."""
    names = "|".join(map(re.escape, labels))
    quoted = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
    named = rf"`({names})`|\b({names})=|^({names})\b|\b(?=\w+_)({names})\b"

    def label(match: re.Match[str]) -> str:
        if not match.lastindex:
            return "" if match[0].startswith(" (--") else match[0]
        return f"“{labels[match[match.lastindex]]}”" + " " * match[0].endswith("=")

    return re.sub(rf"{quoted}| \(--[^)]*\)|{named}", label, message)
