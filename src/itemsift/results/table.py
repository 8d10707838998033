"""The base of every result: its rows, and the ways to show and export them."""

from __future__ import annotations

import io
from typing import BinaryIO, Self

lazy import pandas as pd
lazy import polars as pl
lazy import pyarrow as pa

from itemsift.errors import refusing_surrogates
from itemsift.report.page import Json, page, plain_page
from itemsift.results import display
from itemsift.results.columnar import Columnar, Row
from itemsift.results.files import FilePath, replacing
from itemsift.results.formats import choose_format
from itemsift.results.markdown import write_markdown
from itemsift.results.methods import methods
from itemsift.runtime.forks import require_polars
from itemsift.runtime.signals import unwinding_on_termination
lazy from itemsift.results.frames import metadata, optional, to_pandas, to_polars
lazy from itemsift.results.workbook import write_workbook
lazy from itemsift.results.writers import WRITERS


class Table[RowType: Row](Columnar[RowType]):
    def __repr__(self) -> str:
        return display.preview(self.folded())

    def _repr_html_(self) -> str:
        return display.html_preview(self.folded())

    def folded(self) -> Self:
        """The rows to print. A column `folded` counts any others that each stands for."""
        return self

    @refusing_surrogates()
    def to_pandas(self) -> pd.DataFrame:
        """A pandas frame, with tuples of items. Its `attrs` say how it was made."""
        return to_pandas(self)

    @refusing_surrogates()
    def to_polars(self) -> pl.DataFrame:
        """A Polars frame, with lists of items."""
        return to_polars(self)

    @refusing_surrogates()
    def to_arrow(self) -> pa.Table:
        """An Arrow table, with lists of items. Its metadata says how it was made."""
        optional("pyarrow", "to_arrow")
        return self.to_polars().to_arrow().replace_schema_metadata(metadata(self))

    def to_text(self, path: FilePath | None = None) -> str | None:
        """Write every row, as printed, to a file. Without a path, return the text."""
        return self._export("table", path)

    def to_csv(self, path: FilePath | None = None) -> str | None:
        """Write a CSV file. Without a path, return the text."""
        return self._export("csv", path)

    def to_json(self, path: FilePath | None = None) -> str | None:
        """Write a JSON file. Without a path, return the text."""
        return self._export("json", path)

    def to_markdown(self, path: FilePath | None = None) -> str | None:
        """Write the printed columns as a Markdown table. Without a path, return the text."""
        return self._export("markdown", path)

    def to_html(self, path: FilePath | None = None) -> str | None:
        """Write a report: one file that works offline. Without a path, return the text."""
        return self._export("html", path)

    def to_excel(self, path: FilePath) -> None:
        """Write an .xlsx workbook, with a sheet that says how the result was made."""
        self.save(path, format="xlsx")

    def methods(self) -> str:
        """A paragraph for a paper: the records, the procedure, the version and the citation."""
        return methods(self)

    def to_parquet(self, path: FilePath) -> None:
        """Write a Parquet file."""
        self.save(path, format="parquet")

    def save(self, path: FilePath, *, format: str | None = None) -> None:
        """Write a file in the format of its extension. An old file stays until the new is whole."""
        with replacing(path) as file:
            self.write(file, choose_format(path, format))

    @refusing_surrogates()
    @unwinding_on_termination()
    def write(self, file: BinaryIO, format: str) -> None:
        """Write to an open file, in one of the `FORMATS`."""
        if format == "table":
            display.write_table(self, file)
        elif format == "markdown":
            write_markdown(self, file)
        elif format == "xlsx":
            write_workbook(self, file)
        elif format == "html":
            file.write(self._page().encode())
        else:
            require_polars()
            WRITERS[format](self, file)

    def report_content(self) -> Json | None:
        """What its page shows, if the kind of result has views of its own."""
        return None

    def _page(self) -> str:
        if content := self.report_content():
            return page(content)
        return plain_page(display.html_preview(self, len(self)), self.data)

    def _export(self, format: str, path: FilePath | None) -> str | None:
        if path is not None:
            self.save(path, format=format)
            return None
        buffer = io.BytesIO()
        self.write(buffer, format)
        return buffer.getvalue().decode()
