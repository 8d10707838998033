"""SPSS, Stata and SAS files, through pyreadstat."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import polars as pl

from itemsift.errors import InputError, LimitError
from itemsift.reading.context import ReadContext
from itemsift.reading.numbers import is_marker
from itemsift.reading.sheet import Sheet, as_text, spelled
from itemsift.reading.sources.files import File, stream_of
from itemsift.reading.sources.frames import SeriesSheet
from itemsift.reading.thresholds import MANY_VALUES
from itemsift.runtime.budget import check_limits

_FORMATS = {"sav": "an SPSS", "xport": "a SAS transport", "sas7bdat": "a SAS", "dta": "a Stata"}
_FORMATS |= {"por": "an SPSS portable"}
_ENDINGS = {kind: kind for kind in _FORMATS} | {"zsav": "sav", "xpt": "xport"}
_CELLS_AT_ONCE = 10_000_000  # the library makes a Python object of each


def open_statistical(file: File, context: ReadContext) -> Sheet | None:
    """Declared missing values come as blanks. Value labels take the place of their codes.

    If the name's ending gives no format, this is None unless one of the readers takes the file.
    """
    named = _ENDINGS.get(file.ending)
    for kind in [named] if named else _FORMATS:
        try:
            frame, about = _load(file, kind, context.options.encoding)
            break
        except InputError as error:
            if named or isinstance(error, LimitError):
                raise
    else:
        return None
    singles = [x for x, stored in about.readstat_variable_types.items() if stored == "float"]
    cells = frame.cast(dict.fromkeys(singles, pl.Float32)).get_columns()  # so that 0.1 stays 0.1
    sheet = SeriesSheet(names=frame.columns, cells=cells, textual=True, decimal=".")
    declared: dict[Hashable, tuple[Hashable, ...]] = {}
    for place, name in enumerate(frame.columns):
        if labels := about.variable_value_labels.get(name):
            marks, _ = sheet.marks(place, context.options)
            cells[place], n_unlabelled, n_labelled = _labelled(cells[place], labels, marks)
            if n_labelled and n_unlabelled <= MANY_VALUES:  # else amounts, as an age with `90+`
                sheet.categorical |= {name}
            if n_labelled:
                declared[name] = ()  # a label such as `N/A` is a value
    sheet.declared_missing = declared
    return sheet


def _load(file: File, kind: str, encoding: str | None) -> tuple[pl.DataFrame, Any]:
    what, content = f"{_FORMATS[kind]} file", file.unpacked()
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"{file.name} is {what}. To read it, run: pip install 'itemsift[survey]'"
        ) from None

    def read(**options: Any) -> Any:
        check_limits()
        options |= {"encoding": encoding} if encoding and kind != "por" else {}
        with stream_of(content) as stream:
            reader = getattr(pyreadstat, f"read_{kind}")
            return reader(stream, output_format="polars", **options)

    try:
        _, about = read(metadataonly=True)
        n_rows, parts = _CELLS_AT_ONCE // max(1, len(about.column_names)) + 1, list[pl.DataFrame]()
        while not parts or len(parts[-1]) == n_rows:
            parts.append(read(row_offset=n_rows * len(parts), row_limit=n_rows)[0])
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as bad:
        is_text = isinstance(bad, UnicodeError) or "encoding" in str(bad)
        advice = "Pass encoding=, such as windows-1252." if is_text else "It may be damaged."
        raise InputError(f"Cannot read {file.name} as {what}: {bad}. {advice}") from None
    return pl.concat(filter(len, parts) if len(parts) > 1 else parts, how="vertical_relaxed"), about


def _labelled(
    cells: pl.Series, labels: Mapping[Any, str], marks: Sequence[Hashable]
) -> tuple[pl.Series, int, int]:
    """Also, how many of its values have no label, and how many have one. `marks` may be codes."""
    values = cells.drop_nulls().unique()
    values = values.filter(~is_marker(values, marks, False))
    by_code = {spelled(code): label.strip() for code, label in labels.items()}
    codes = as_text(values).to_list()
    uses = Counter(by_code.get(code) or code for code in codes)
    words = [
        code
        if not (label := by_code.get(code))
        else f"{label} ({code})"
        if uses[label] > 1
        else label
        for code in codes
    ]
    n_labelled = sum(bool(by_code.get(code)) for code in codes)
    texts = cells.replace_strict(values, words, default=None, return_dtype=pl.String)
    return texts, len(codes) - n_labelled, n_labelled
