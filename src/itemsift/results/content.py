"""The parts of a report that every kind of result has."""

import warnings
from collections.abc import Sequence

from itemsift.data.dataset import Dataset
from itemsift.report.about import about
from itemsift.report.page import Json
from itemsift.results.run import Run


def listing(name: str, entries: list[Json], total: int, why_empty: str, noun: str = "") -> Json:
    """One of a page's lists. Each entry has `items`. `noun` is plural, and by default the name."""
    words = {"name": name, "title": name.title(), "noun": noun or name, "whyEmpty": why_empty}
    return words | {"total": total, "entries": entries}


def why_nothing(run: Run, clause: str) -> str:
    if run.stopped_by:
        return "Nothing was found before the search stopped."
    return f"Nothing was found: {clause} than chance can explain."


def page_content(
    kind: str,
    data: Dataset,
    run: Run,
    lists: Sequence[Json],
    facts: Sequence[tuple[str, str]],
    cautions: Sequence[str] = (),
) -> Json:
    """`kind` names the views, and each fact is a heading with its sentences."""
    cuts = [
        f"The page lists the first {len(one['entries']):,} of {one['total']:,} {one['noun']}. "
        "JSON holds them all."
        for one in lists
        if len(one["entries"]) < one["total"]
    ]
    for cut in cuts:
        warnings.warn(cut, stacklevel=3)
    listed = (item for one in lists for entry in one["entries"] for item in entry["items"])
    return about(data, listed) | {
        "kind": kind,
        "facts": facts,
        "account": [*data.summary.splitlines(), run.method, *run.notes],
        "cautions": [*filter(None, [run.partial_mark]), *cuts, *cautions],
        "lists": lists,
    }
