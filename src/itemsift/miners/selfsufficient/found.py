"""The result of `mine`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from itemsift.arrays import Flags
from itemsift.data.labels import Names
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.closures import closures
from itemsift.miners.selfsufficient.columns import tested_columns
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.content import content, plot
from itemsift.miners.selfsufficient.description import describe_rejected
from itemsift.miners.selfsufficient.details import details
from itemsift.miners.selfsufficient.explainer import Explainer
from itemsift.miners.selfsufficient.explanation import Explanation
from itemsift.miners.selfsufficient.folding import leaders
from itemsift.miners.selfsufficient.topk import Ranking
from itemsift.miners.selfsufficient.validation import Validation, validate
from itemsift.report.page import Json
from itemsift.results.columnar import Column
from itemsift.results.files import FilePath
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.stats.measures import CustomMeasure
from itemsift.stats.scores import Scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Found(Itemsets):
    """The self-sufficient itemsets, best first. `rejected` holds the rest of the top k."""

    def __init__(self, config: SearchConfig, top: Ranking, passed: Flags, run: Run) -> None:
        self.config = config
        data = config.data
        super().__init__(data, *self._rows(top, passed), run)
        self.rejected = Itemsets(data, *self._rows(top, ~passed), describe_rejected(run))
        self._explainer = Explainer(config, top, passed if config.options.filter else None, run)

    def explain(self, items: Names) -> Explanation:
        """Why any itemset is, or is not, among the findings."""
        return self._explainer.explain(items)

    def explain_all(self, itemsets: Itemsets) -> list[Explanation]:
        """The explanation of every row of this result, of a part of it, or of `rejected`."""
        if itemsets.data is not self.data:
            raise InputError("These itemsets are from another search. Use `explain` for each.")
        return self._explainer.explain_all(itemsets.codes)

    def validate(self, other_data: Any, *, alpha: float | None = None) -> Validation:
        """Test each finding on other records, with Holm's correction.

        They are read into the same items and bins, and tested with the same allowances. By default
        `alpha` is that of the search.
        """
        return validate(self, self.config.options, other_data, alpha)

    def plot(
        self, path: FilePath | None = None, *, kind: str = "network", n: int | None = None
    ) -> Figure:
        """Draw the first `n` itemsets as a "network" or as "bars", and save to any path given."""
        return plot(self, path, kind, n)

    def folded(self) -> Self:
        """The best finding on each set of a table's columns; `folded` counts the others."""
        firsts, sizes = np.unique(leaders(self.data, self.codes), return_counts=True)
        if len(firsts) == len(self):
            return self
        best = self[firsts]
        best.columns = {**best.columns, "folded": sizes - 1}
        return best

    def report_content(self) -> Json:
        return content(self, self.rejected, self._details)

    def _details(self, itemsets: Itemsets) -> list[Json]:
        return details(self.config, self.explain_all(itemsets), itemsets)

    def appendices(self) -> Mapping[str, Table[Any]]:
        return {"rejected": self.rejected}

    def _rows(self, top: Ranking, chosen: Flags) -> tuple[CSR, dict[str, Column]]:
        rows, data, options = np.flatnonzero(chosen), self.config.data, self.config.options
        codes, (values, *scores) = top.itemsets.take(rows), top.figures[rows].T.copy()
        columns = tested_columns(data, codes, Scores(*scores))
        if isinstance(options.measure, CustomMeasure):
            columns["value"] = values
        if options.closures:
            columns["closure"] = closures(data, codes, scores[0].astype(np.int64))
        return codes, columns
