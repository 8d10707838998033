"""The page as one file, which needs nothing else."""

import json
from html import escape
from importlib.resources import files
from string import Template
from typing import Any
from urllib.parse import quote

from itemsift.data.dataset import Dataset
from itemsift.report.about import made

Json = dict[str, Any]
_ASSETS = files("itemsift.report") / "assets"


def page(result: Json, *, live: bool = False) -> str:
    """The scripts stay modules: an import map gives each file's text as its address.

    The module of the result's `kind` goes by the name "kind.js".
    """
    folders = ["", "live/"] if live else [""]
    scripts = {name: text for folder in folders for name, text in _sources(folder, ".js").items()}
    scripts["kind.js"] = _text(f"kinds/{result['kind']}.js")
    modules = {name: f"data:text/javascript,{quote(text)}" for name, text in scripts.items()}
    body = Template(_text("report.html")).substitute(
        controls=_text("live/controls.html") if live else "",
        modules=_script_json({"imports": modules}),
        result=_script_json(result),
        main="live/main.js" if live else "main.js",
    )
    return document(body)


def plain_page(table: str, data: Dataset) -> str:
    """For a kind of result that has no views of its own. `table` is HTML."""
    heading = f"<h1>{escape(data.name)}</h1>" if data.name else ""
    return document(
        f'<main class="card plain">{heading}<p class="muted">{made()}</p>{table}</main>'
    )


def document(body: str) -> str:
    """Any HTML as a whole page, in the style of the report."""
    styles = "\n".join(_sources("styles/", ".css").values())
    return Template(_text("document.html")).substitute(styles=styles, body=body)


def _sources(folder: str, extension: str) -> dict[str, str]:
    names = sorted(folder + file.name for file in (_ASSETS / folder).iterdir())
    return {name: _text(name) for name in names if name.endswith(extension)}


def _text(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _script_json(value: object) -> str:
    """JSON in which no name can close the script element."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
