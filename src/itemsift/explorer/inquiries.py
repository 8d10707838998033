"""The questions beside `mine`. Each has a page of its own, which is empty until it is asked."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any, ClassVar, Self

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.design.periods import PERIODS
from itemsift.explorer.answers import Answers
from itemsift.explorer.names import Choices
from itemsift.explorer.settings import Setting, design_settings, size_setting
from itemsift.miners.compare.compare import compare
from itemsift.miners.drivers.content import ORDERS, explained
from itemsift.miners.drivers.drivers import drivers
from itemsift.miners.drivers.result import Drivers
from itemsift.miners.drivers.thresholds import NumericColumns
from itemsift.miners.substitutes.substitutes import substitutes
from itemsift.report.page import Json
from itemsift.results.content import listing, page_content
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.runtime.progress import Progress

# What holds for any question, of the options that the explorer was started with.
_SHARED: tuple[str, ...] = "given", "cluster", "weight", "design_strata", "adjust", "alpha"
_SHARED += "time_limit", "memory_limit", "threads"


class Inquiry(Answers):
    verb: ClassVar[Callable[..., Table[Any]]]
    prompt: ClassVar[str]  # shown until the first search

    def __init__(self, data: Dataset, first: Mapping[str, Any], **changes: Any) -> None:
        """Without `changes`, nothing is searched."""
        self._as_read, self._first, self._is_asked = data, first, bool(changes)
        verb = type(self).verb
        parameters = signature(verb).parameters
        options = dict.fromkeys(parameters) | (verb.__kwdefaults__ or {})
        shared = {name: first[name] for name in _SHARED if name in first and name in parameters}
        result = verb(data, **shared | changes) if changes else Table(data, {}, Run("", {}))
        form = [*self._own_settings(), Setting("k", "How many", "number", "all")]
        super().__init__(result, form + design_settings(data), options | shared | changes)

    def _own_settings(self) -> list[Setting]:
        return []

    def again(self, settings: Json, progress: Callable[[Progress], None]) -> Self:
        return type(self)(self._as_read, self._first, **self._options(settings), progress=progress)

    @property
    def downloads(self) -> Mapping[str, str]:
        return super().downloads if self._is_asked else {}

    def table(self, name: str) -> Table[Any] | None:
        return super().table(name) if self._is_asked else None

    def _page_content(self) -> Json:
        if self._is_asked:
            return self.result.report_content() or {}
        blank = page_content(
            self.kind, self._as_read, self.result.run, [listing("", [], 0, "")], []
        )
        return blank | {"prompt": self.prompt}


class DriverInquiry(Inquiry):
    kind, tab, verb = "drivers", "What drives an outcome", drivers
    prompt = "Choose an outcome, as an item or as column>=number, to see what raises its rate."
    questions = *Answers.questions, "explain"
    result: Drivers

    def _own_settings(self) -> list[Setting]:
        measures = [(name, label.capitalize()) for name, (label, _) in ORDERS.items()]
        return [
            Setting("target", "Outcome", "name", "item or threshold", required=True),
            Setting("measure", "Rank by", "choice", choices=measures),
            size_setting("Most conditions", 1),
            Setting("excluding", "Leave out", "names", "nothing"),
        ]

    def _choices(self, box: str) -> Choices:
        return Choices.of(self._as_read) if box == "target" else super()._choices(box)

    def resolve(self, box: str, text: str) -> str:
        """A threshold may have any number, so no list holds them all."""
        takes_threshold = box in ("target", "pick")
        if takes_threshold and (threshold := NumericColumns(self._as_read).named(text.strip())):
            return str(threshold.label)
        return super().resolve(box, text)

    @property
    def _listed(self) -> Dataset:
        """With each number in its bin, and not under every threshold that it passes."""
        return self._as_read

    def _cover(self, items: list[str]) -> Ints:
        data, numeric = self._local, NumericColumns(self._local)
        labels = self.items.labels(items)
        data = data.with_thresholds(numeric.cuts(filter(None, map(numeric.named, labels))))
        return data.cover(data.encode(labels))

    def explain(self, items: list[str]) -> Json:
        return explained(self.result.explain(self.items.labels(items)))


class SubstituteInquiry(Inquiry):
    kind, tab, verb = "substitutes", "What is seldom together", substitutes
    prompt = "Search for pairs that occur together less often than chance, as substitutes do."

    def _own_settings(self) -> list[Setting]:
        within = Setting("within", "Both items in the same", "name", "column, such as a category")
        return [within] * bool(self._as_read.item_column_names)

    def _choices(self, box: str) -> Choices:
        if box == "within":
            return Choices(self._as_read.item_column_names)
        return super()._choices(box)


class ComparisonInquiry(Inquiry):
    kind, tab, verb = "comparison", "What differs between groups", compare
    prompt = "Choose a column, to see which pairs go together more in one of its groups."

    def _own_settings(self) -> list[Setting]:
        periods = [(None, "none"), *zip(PERIODS, PERIODS, strict=True)]
        return [
            Setting("by", "Groups", "name", "column", required=True),
            Setting("period", "Period, for dates", "choice", choices=periods),
        ]

    def _choices(self, box: str) -> Choices:
        return super()._choices("cluster" if box == "by" else box)


def inquiries(data: Dataset, first: Mapping[str, Any]) -> list[Inquiry]:
    """Those that can be asked of this data."""
    asked: list[Inquiry] = [DriverInquiry(data, first)]
    if first.get("weight") is None and first.get("design_strata") is None:  # it takes neither
        asked.append(SubstituteInquiry(data, first))
    if data.record_column_names:
        asked.append(ComparisonInquiry(data, first))
    return asked
