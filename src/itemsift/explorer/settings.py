"""The settings that a page may change, and messages about them in the page's words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple


class Setting(NamedTuple):
    name: str  # of the option
    label: str
    control: Literal["number", "choice", "switch", "name", "names"]
    hint: str = ""
    choices: Sequence[tuple[Any, str]] = ()  # values, with their labels


def relabelled(message: str, labels: Mapping[str, str]) -> str:
    """With a label for each option that the message names. The user's text, in quotes, stays."""
    names = "|".join(map(re.escape, labels))
    quoted = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
    named = rf"`({names})`|\b({names})=|^({names})\b|\b(?=\w+_)({names})\b"

    def label(match: re.Match[str]) -> str:
        if not match.lastindex:
            return match[0]
        return f"“{labels[match[match.lastindex]]}”" + " " * match[0].endswith("=")

    return re.sub(f"{quoted}|{named}", label, message)
