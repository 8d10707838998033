"""The answers to questions about any items, in the light of one search."""

from collections.abc import Hashable
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from itemsift.data.dataset import Dataset
from itemsift.data.labels import as_list, label_key
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.ranges.model import RangeModel
from itemsift.miners.ranges.ranges import ranges
from itemsift.miners.selfsufficient.content import entries
from itemsift.miners.selfsufficient.found import Found
from itemsift.report.page import Json
from itemsift.results.plain import plain
from itemsift.rules.table import Rules

_RECORDS_AT_ONCE = 10
_MODEL_SECONDS = 10


def labels_by_name(data: Dataset) -> dict[str, Hashable]:
    """Each label under the text that the page knows it by, the most common first."""
    return {str(label): label for label in data.decode(np.argsort(-data.counts, kind="stable"))}


class Answers:
    def __init__(self, found: Found) -> None:
        self.found, self._data = found, found.data
        self.labels = labels_by_name(found.data)
        self._model = lru_cache(maxsize=1)(self._make_model)

    @cached_property
    def rules(self) -> Rules:
        return self.found.rules()

    @cached_property
    def _items_by_record(self) -> CSR:
        return cast(Transactions, self._data).covers.transposed(self._data.n_records)

    def explain(self, items: list[str]) -> Json:
        explanation = self.found.explain(self._named(items))
        codes = CSR.from_matrix(self._data.encode(explanation.items)[None])
        return entries([explanation], Itemsets(self._data, codes, {}, self.found.run))[0]

    def records(self, items: list[str], start: int = 0) -> Json:
        """Some of the records that hold the items, each with its name and its other items."""
        data = self._data
        if not isinstance(data, Transactions):
            raise InputError("These records are on a cluster. List them with `data.records`.")
        codes = data.encode(self._named(items))
        cover = data.cover(codes)
        shown = cover[start : start + _RECORDS_AT_ONCE]
        names = data.ids(shown) if data.ids else [f"Record {row + 1:,}" for row in shown.tolist()]
        records = []
        for name, row in zip(names, shown, strict=True):
            others = data.decode(np.setdiff1d(self._items_by_record.row(row), codes))
            records.append(
                {
                    "name": ", ".join(map(str, as_list(name))),
                    "others": list(map(str, sorted(others, key=label_key))),
                }
            )
        return {"count": len(cover), "records": records}

    def recommend(self, items: list[str]) -> Json:
        suggestions = self.rules.recommend(self._named(items))
        unknown = list(map(str, suggestions.unknown))
        return {"suggestions": plain(list(map(vars, suggestions))), "unknown": unknown}

    def bounds(self, items: list[str], consequent: list[str], edges: str) -> Json:
        """The range model's bounds on the count, and on the confidence if there is a rule."""
        model = self._model(edges)
        rule = (
            self._named([item for item in items if item not in consequent]),
            self._named(consequent),
        )
        answer = {
            "caution": model.run.partial_mark,
            "count": model.bounds(self._named(items)).to_dict(),
            "confidence": model.confidence(*rule).to_dict() if all(rule) else None,
        }
        return cast(Json, plain(answer))

    def _make_model(self, edges: str) -> RangeModel:
        try:
            shares = list(map(float, edges.replace(",", " ").split()))
        except ValueError:
            raise InputError(
                f"The edges must be numbers, such as 0.1, 0.2, not {edges!r}."
            ) from None
        return ranges(self._data, edges=shares, time_limit=_MODEL_SECONDS, progress=False)

    def _named(self, names: list[str]) -> list[Hashable]:
        return [self.labels.get(name, name) for name in names]
