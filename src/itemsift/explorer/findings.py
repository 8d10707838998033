"""The explorer's settings and questions for a result of `mine`."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any, cast

from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.explorer.answers import Answers
from itemsift.explorer.settings import Setting, design_settings, relabelled, size_setting
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.ranges.model import RangeModel
from itemsift.miners.ranges.ranges import ranges
from itemsift.miners.selfsufficient.content import MEASURES, content
from itemsift.miners.selfsufficient.details import details, figures
from itemsift.miners.selfsufficient.found import Found
from itemsift.miners.selfsufficient.mine import mine
from itemsift.miners.selfsufficient.options import as_measure
from itemsift.report.about import known_columns
from itemsift.report.page import Json
from itemsift.results.plain import plain
from itemsift.results.table import Table
from itemsift.rules.table import Rules
from itemsift.runtime.progress import Progress

_MODEL_SECONDS = 10
_EDGES = 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001  # from which to choose one
_MOST_EXPLAINED = 16  # items, unless a listed itemset has more; each doubles the time
_DEFAULTS = mine.__kwdefaults__ or {}


class Findings(Answers):
    questions = *Answers.questions, "explain", "recommend", "bounds"
    kind, tab = "itemsets", "What goes together"
    result: Found

    def __init__(self, data: Dataset, first: Mapping[str, Any], **changes: Any) -> None:
        """Mine with the options that the explorer was started with, but for the changes."""
        self._as_read, self._first = data, first
        options = _DEFAULTS | dict(first) | changes
        found, form = mine(data, **options), _form(data, _DEFAULTS | dict(first))
        super().__init__(found, form, options | {"measure": as_measure(options["measure"]).name})
        self._model = lru_cache(maxsize=2)(self._make_model)

    def again(self, settings: Json, progress: Callable[[Progress], None]) -> Findings:
        changes = self._options(settings)
        if (
            callable(own := self._first.get("measure"))
            and changes["measure"] == as_measure(own).name
        ):
            del changes["measure"]  # it is the name of the user's own function
        return Findings(self._as_read, self._first, **changes, progress=progress)

    @property
    def downloads(self) -> Mapping[str, str]:
        return {**super().downloads, "Rules": "rules.csv"}

    def table(self, name: str) -> Table[Any] | None:
        return self._rules if name == "rules" else super().table(name)

    def _page_content(self) -> Json:
        """Only the rows: the page asks for each explanation when it shows it."""
        return content(self.result, self.result.rejected)

    @cached_property
    def _rules(self) -> Rules:
        return self.result.rules()

    def explain(self, items: list[str]) -> Json:
        found = self.result
        longest = (int(one.codes.lengths.max(initial=0)) for one in (found, found.rejected))
        if len(items) > (most := max(_MOST_EXPLAINED, *longest)):
            raise InputError(
                f"The page tests sets of up to {most} items, not {len(items)}. "
                "The questions below take any number."
            )
        explanation = found.explain(self.items.labels(items))
        codes = CSR.from_matrix(found.data.encode(explanation.items)[None])
        (detail,) = details(found.config, [explanation], Itemsets(found.data, codes, {}, found.run))
        return figures(explanation) | {"detail": detail}

    def recommend(self, items: list[str]) -> Json:
        suggestions = self._rules.recommend(self.items.labels(items))
        rules = [
            {
                "item": str(row.item),
                "antecedents": list(map(str, row.antecedents)),
                "confidence": row.confidence,
                "byChance": row.confidence / row.lift,
                "known": known_columns(self.result.data, [*row.antecedents, row.item]),
            }
            for row in suggestions
        ]
        return {"suggestions": plain(rules), "unknown": list(map(str, suggestions.unknown))}

    def bounds(self, items: list[str], consequent: list[str], edges: str) -> Json:
        """The range model's bounds on the count, and on the confidence if there is a rule."""
        labels = self.items.labels(items)
        shares = _numbers(edges) or (self._edge_below(labels),)
        model = self._model(shares, max(len(items), 2))
        antecedent = [item for item in items if item not in consequent]
        rule = self.items.labels(antecedent), self.items.labels(consequent)
        answer = {
            "edges": shares,
            "partial": model.run.partial_mark,
            "count": model.bounds(labels).to_dict(),
            "confidence": model.confidence(*rule).to_dict() if all(rule) else None,
        }
        return cast(Json, plain(answer))

    def _edge_below(self, items: list[Any]) -> float:
        """Items in different bands, or below every edge, have bounds that say next to nothing."""
        support = self.result.data.count(items) / self.result.data.n_records
        return next((edge for edge in _EDGES if edge <= support), _EDGES[-1])

    def _make_model(self, edges: tuple[float, ...], max_size: int) -> RangeModel:
        limits: Json = {"max_size": max_size, "time_limit": _MODEL_SECONDS, "progress": False}
        try:
            return ranges(self.result.data, edges=edges, **limits)
        except InputError as error:
            raise InputError(relabelled(str(error), {"edges": "Edges of the bands"})) from None


def _form(data: Dataset, first: Mapping[str, Any]) -> list[Setting]:
    measures = {name: label for name, (label, _) in MEASURES.items()}
    if data.money is None:
        del measures["value"]
    measures.setdefault(own := as_measure(first["measure"]).name, own)
    return [
        Setting("k", "How many", "number", "all"),
        Setting("measure", "Rank by", "choice", choices=list(measures.items())),
        size_setting("Most items", 2, first["max_size"]),
        Setting("including", "Must hold one of", "names", "any item"),
        Setting("excluding", "Leave out", "names", "nothing"),
        *design_settings(data),
    ]


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.replace(",", " ").split()))
    except ValueError:
        raise InputError(f"The edges must be numbers, such as 0.1, 0.2, not {text!r}.") from None
