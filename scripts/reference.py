"""Writes docs/reference.md from the public names and their docstrings. It needs `.venv`."""

import inspect
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import itemsift
from itemsift.cli import COMMANDS
from itemsift.data.dataset import Dataset
from itemsift.features import ItemsetFeatures
from itemsift.miners.summaries.results import Summary
from itemsift.results.table import Table
from itemsift.text import joined

HEAD = """# Reference

Every command and public name. `itemsift COMMAND --help` and Python's `help()` have the full text. \
`scripts/reference.py` makes this page from the docstrings."""
# Python cannot tell the members that users call from those that other modules do.
INTERNAL = {"appendices", "family", "pieces", "ranking", "sizes", "up_to_size_within"}
INTERNAL |= {"folded", "codes", "counted", "lookup", "places", "report_content", "vocabulary"}
OF_DATA = {"count", "items", "layout", "records", "write"}


def summary(thing: Any) -> str:
    """A docstring's first paragraph."""
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())


def signature(name: str, thing: Any) -> str:
    """Without types, which are for the checker."""
    full = inspect.signature(thing)
    bare = [p.replace(annotation=p.empty) for p in full.parameters.values() if p.name != "self"]
    return name + str(inspect.Signature(bare)).replace("'", '"')


def table(heading: str, rows: list[tuple[str, str]]) -> str:
    cells = [(f"`{name}`", text.replace("|", "\\|")) for name, text in rows]
    return "\n".join(
        [f"| {heading} | Meaning |", "|---|---|", *(f"| {a} | {b} |" for a, b in cells)]
    )


def members(cls: type, without: type) -> Iterator[tuple[str, str]]:
    """The methods and properties that users call, but for those of `without`."""
    for name, member in inspect.getmembers(cls):
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        is_ours = inspect.isroutine(function) and str(
            getattr(function, "__module__", "")
        ).startswith("itemsift.")
        is_public = name in OF_DATA if issubclass(cls, Dataset) else name not in INTERNAL
        if is_ours and is_public and name[0] != "_" and not hasattr(without, name):
            yield signature(name, member) if callable(member) else name, summary(member)


def returned(function: Any) -> Iterator[type]:
    """The classes of ours that a function's annotation says it returns."""
    annotation = getattr(function, "__annotations__", {}).get("return")
    name = annotation if isinstance(annotation, str) else getattr(annotation, "__name__", "")
    for word in re.findall(r"\w+", name):
        cls = getattr(sys.modules[function.__module__], word, None)
        if isinstance(cls, type) and cls.__module__.startswith("itemsift."):
            yield cls


def describe(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    if not isinstance(thing, type) or thing is ItemsetFeatures:
        yield f"`{signature(name, thing)}`"
    yield summary(thing)
    if isinstance(thing, type):
        shared = Table if issubclass(thing, Table) and thing is not Table else object
        own = dict(members(thing, shared))
        if shared is Table:
            yield "It has all that a [Table](#table) has."
        if rows := [(name, text) for name, text in own.items() if text]:
            yield table("Member", rows)
        if plain := [f"`{name}`" for name, text in own.items() if not text]:
            yield f"It also has {joined(plain)}."


def reference() -> str:
    public = {name: getattr(itemsift, name) for name in itemsift.__all__ if name != "synthetic"}
    public |= {f"synthetic.{n}": getattr(itemsift.synthetic, n) for n in itemsift.synthetic.__all__}
    public |= {"features.ItemsetFeatures": ItemsetFeatures, "Table": Table}
    for function in list(public.values()):
        public |= {cls.__name__: cls for cls in returned(function) if cls not in public.values()}
    public |= {cls.__name__: cls for cls in Summary.__subclasses__()}
    names = sorted(public, key=lambda name: ("." in name, name))
    commands = [(f"itemsift {n}", summary(import_module(f"itemsift.cli.{n}"))) for n in COMMANDS]
    parts = [HEAD, "## Commands", table("Command", commands)]
    for heading, is_class in ("## Functions", False), ("## Classes", True):
        parts.append(heading)
        for name in names:
            if isinstance(public[name], type) == is_class:
                parts += describe(name, public[name])
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs/reference.md").write_text(reference(), "utf-8")
