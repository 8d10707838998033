"""What the explorer can answer about a result of any kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import as_list, label_key, match_name
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.explorer.names import Choices
from itemsift.explorer.settings import Setting, relabelled
from itemsift.kernels.csr import CSR
from itemsift.report.page import Json
from itemsift.results.table import Table
from itemsift.runtime.progress import Progress

RECORDS_AT_ONCE = 100
ITEM_BOX = "pick"
_CONSTRAINTS = "including", "excluding"


class Answers(ABC):
    """One result. A kind of result adds its page's content, its settings and its own questions."""

    questions: ClassVar[tuple[str, ...]] = "suggest", "resolve", "records"  # the page may call
    kind: ClassVar[str]  # names its views, and its files
    tab: ClassVar[str]
    _as_read: Dataset

    def __init__(self, result: Table[Any], form: Sequence[Setting], options: Json) -> None:
        self.result, self.form = result, form
        self.settings = {one.name: one.shown(options[one.name]) for one in form}

    def _options(self, settings: Json) -> Json:
        """The values of the page's form, as a search takes them."""
        options = {}
        for name, label, control, *_, required in self.form:
            value = settings[name]
            if required and not value:
                raise InputError(f"First fill in “{label}”.")
            if control in ("name", "names"):
                names = self._choices(name).labels(value)
                value = names if name == "given" else names or None  # no `given` is a choice too
                value = value[0] if value and control == "name" else value
            options[name] = value
        return options

    @property
    def downloads(self) -> Mapping[str, str]:
        """File names, by their links' text."""
        formats = {"Report": "html", "Excel": "xlsx", "CSV": "csv", "JSON": "json"}
        return {label: f"{self.kind}.{extension}" for label, extension in formats.items()}

    @abstractmethod
    def again(self, settings: Json, progress: Callable[[Progress], None]) -> Answers:
        """Search the same data, with the values from the page's form."""

    def table(self, name: str) -> Table[Any] | None:
        """The table to download in a file with this stem."""
        return self.result if name == self.kind else None

    @abstractmethod
    def _page_content(self) -> Json: ...

    @cached_property
    def content(self) -> Json:
        return self._page_content() | {
            "form": [setting._asdict() for setting in self.form],
            "settings": self.settings,
            "questions": self.questions,
            "downloads": list(self.downloads.items()),
        }

    def in_own_words(self, message: str) -> str:
        return relabelled(message, {setting.name: setting.label for setting in self.form})

    @cached_property
    def items(self) -> Choices:
        return Choices.of(self.result.data)

    @cached_property
    def _constraints(self) -> Choices:
        data = self._as_read
        return Choices.of(data, self.result.data, first=data.columns.names if data.columns else ())

    def _choices(self, box: str) -> Choices:
        columns = self._as_read.record_column_names
        size = "basket size" if match_name("size", columns) else "size"
        by_box = {"given": [size, *columns], "cluster": columns}
        if box in by_box:
            return Choices(by_box[box])
        return self._constraints if box in _CONSTRAINTS else self.items

    def suggest(self, box: str, text: str) -> list[str]:
        return self._choices(box).offered(text)

    def resolve(self, box: str, text: str) -> str:
        """The name that was typed in full."""
        choices = self._choices(box)
        if (name := choices.exactly(text)) is not None:
            return name
        text = text.strip()
        if box == ITEM_BOX and (not choices.offered(text) or self.result.data.set_aside(text)):
            self.result.data.encode([text])  # says why not, or which name is close
        if choices.offered(text):
            raise InputError(f"“{text}” is not a whole name. Choose one from the list.")
        raise InputError(f"Nothing that this box takes is called “{text}”.")

    def records(self, items: list[str], start: int = 0) -> Json:
        """Some of the records that hold the items, each with its name and its other items."""
        cover = self._cover(items)
        shown, asked = cover[start : start + RECORDS_AT_ONCE], self.items.labels(items)
        records = [
            {"name": name, "others": list(map(str, sorted(set(held) - set(asked), key=label_key)))}
            for name, held in zip(
                self._record_names(shown),
                (self._local.decode(self._items_by_record.row(row)) for row in shown),
                strict=True,
            )
        ]
        return {"count": len(cover), "records": records}

    def all_records(self, items: list[str]) -> Table[Any]:
        cover = self._cover(items)
        names = np.array(self._record_names(cover), object)
        columns = {"record": names, "items": self._items_by_record.take(cover)}
        return Table(self._local, columns, self.result.run)  # type: ignore[arg-type]

    @property
    def _listed(self) -> Dataset:
        return self.result.data

    @property
    def _local(self) -> Transactions:
        if not isinstance(self._listed, Transactions):
            raise InputError("These records are on a cluster, so the page cannot list them.")
        return self._listed

    @cached_property
    def _items_by_record(self) -> CSR:
        return self._local.covers.transposed(self._local.n_records)

    def _cover(self, items: list[str]) -> Ints:
        return self._local.cover(self._local.encode(self.items.labels(items)))

    def _record_names(self, records: Ints) -> list[str]:
        data = self._local
        if data.ids:
            return [", ".join(map(str, as_list(id))) for id in data.ids(records)]
        if data.lines:
            return [f"Line {line}" for line in data.lines(records).tolist()]
        return [f"Record {record + 1}" for record in records.tolist()]
