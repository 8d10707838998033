"""The file formats of results, and their extensions."""

from collections.abc import Callable
from pathlib import PurePath

from itemsift.errors import InputError
from itemsift.results.files import FilePath, replacing

FORMATS = {
    "table": ".txt",
    "csv": ".csv",
    "json": ".json",
    "parquet": ".parquet",
    "xlsx": ".xlsx",
    "markdown": ".md",
    "html": ".html",
}


def named_format(path: FilePath) -> str | None:
    """The format that a file's extension stands for, if any. `.gz` may follow it."""
    extension = PurePath(str(path).lower().removesuffix(".gz")).suffix
    return next((name for name, known in FORMATS.items() if known == extension), None)


def choose_format(path: FilePath, asked: str | None) -> str:
    """The format that was asked for, or else that of the file's extension."""
    chosen = named_format(path) if asked is None else str(asked)
    if chosen is None:
        extensions = ", ".join(FORMATS.values())
        raise InputError(
            f"Cannot tell which format to write to {path}. "
            f"End its name with one of {extensions}, or give the format."
        )
    if chosen not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {chosen!r}.")
    return chosen


def save_picture(picture: Callable[[str], bytes], path: FilePath) -> None:
    """Write what `picture` gives for the format of the file's extension."""
    extension = PurePath(str(path)).suffix[1:].lower()
    if extension not in ("png", "svg", "pdf"):
        raise InputError(f"Cannot save a plot as {path}. End its name with .png, .svg or .pdf.")
    with replacing(path) as file:
        file.write(picture(extension))
