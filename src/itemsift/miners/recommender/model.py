"""The fitted model: its offers, their reasons, and its hit rate."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Ints
from itemsift.data.derivation import Translator
from itemsift.data.labels import as_list
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError, whole_number
from itemsift.inputs import read, read_locally
from itemsift.kernels.csr import CSR
from itemsift.miners.designed import choice_columns
from itemsift.miners.recommender.evaluation import Evaluation, hide_one
from itemsift.miners.recommender.fitting import Fit, Learned, accumulator
from itemsift.miners.recommender.kernels import Links, Offered, Scorer, offer_items
from itemsift.results.columnar import Column, Row
from itemsift.results.run import Run
from itemsift.results.table import Table
from itemsift.rules.recommender import Recommendations
from itemsift.runtime.budget import check_limits
from itemsift.runtime.threads import map_in_threads
from itemsift.stats.margin_matrix import MarginMatrix

_BASKETS_AT_ONCE = 1 << 11
_POPULAR = 100  # items, for which being popular is reason enough
_CLEAR = 3.0  # standard deviations above the expected count
_BYTES_PER_OFFER = 100
_SCORE = "The score adds up what each item of the basket says for the offer, and its popularity."


class Recommender(Table[Row]):
    """Its rows are the links that it may give as reasons, the heaviest first."""

    noun = "link"

    def __init__(self, data: Transactions, fit: Fit, run: Run) -> None:
        self._order, links, m = fit.order, fit.links(), data.n_items
        check_limits()
        margins, sizes = MarginMatrix.of(data, fit.order), data.strata_found.sizes
        self._counts, self._n_counted = margins.totals(margins.values), int(sizes.sum())
        reasons = links.take(np.flatnonzero((links.weights > 0) & (links.counts > 0)))
        expected = margins.pair_sums(reasons.sources, reasons.targets, 1 / sizes)
        share = self._counts / self._n_counted
        variance = expected * (1 - share[reasons.sources]) * (1 - share[reasons.targets])
        needed = np.where(reasons.targets < _POPULAR, 0.5 + _CLEAR * np.sqrt(variance), 1e-9)
        rows = np.flatnonzero(reasons.counts - expected > needed)
        self._reasons, self._lifts = reasons.take(rows), reasons.counts[rows] / expected[rows]
        self._labels = np.fromiter(data.decode(fit.order), object, m)
        self._translator = Translator(data.lineage, list(self._labels))
        choices = choice_columns(data)[fit.order]
        self._scorer = Scorer(_indexed(links, m), _indexed(self._reasons, m), fit.base, choices)
        self._n_columns = int(choices.max()) + 1
        best = np.argsort(-self._reasons.weights, kind="stable")
        figures = self._figures(self._reasons.targets[best], best)
        super().__init__(data, figures | {"weight": self._reasons.weights[best]}, run)

    def recommend(self, basket: Iterable[Hashable], n: int = 5) -> Recommendations:
        """The `n` best items that the basket lacks, each with its reason.

        Items that the model's data never had are in the result's `unknown`, and give a warning.
        """
        items = basket if isinstance(basket, Mapping) else as_list(basket)
        data = read([items], layout="baskets", **self.data.reading)
        return self._recommend(data, n, threads=1, name_baskets=False)

    def recommend_many(
        self, baskets: Any, n: int = 5, *, threads: int | None = None
    ) -> Recommendations:
        """As `recommend`, for anything that `read` takes. `basket` is the id or the row number."""
        data = read_locally(baskets, self.data.reading)
        return self._recommend(data, n, threads=threads, name_baskets=True)

    def evaluate(
        self, baskets: Any, n: int = 10, *, seed: int = 0, threads: int | None = None
    ) -> Evaluation:
        """Hide one item of each basket, and count how often it is among the `n` offers.

        Give it baskets that the model has not seen. `seed` settles which items are hidden.
        """
        n, seed = whole_number("n", n), whole_number("seed", seed, 0)
        data = read_locally(baskets, self.data.reading)
        data = data.keeping(~data.from_columns(self.data.design.columns))
        sizes = np.bincount(data.covers.indices, minlength=data.n_records)
        if not (sizes > 1).any():
            raise InputError("No basket has two items, so there is none to hide an item from.")
        rest, hidden = hide_one(self._baskets(data), sizes, seed)
        no_links = _indexed(self._reasons.take(np.arange(0)), self.data.n_items)
        scorer = self._scorer._replace(reasons=no_links)
        popular = scorer._replace(links=no_links)
        offers = (self._offer(one, rest, n, threads).items for one in (scorer, popular))
        hits = [int((items == hidden[:, None])[hidden >= 0].sum()) for items in offers]
        return Evaluation.of(data, self.run, n, seed, hits, hidden)

    def _baskets(self, data: Transactions) -> CSR:
        return data.translated(self._translator).covers.transposed(data.n_records)

    def _offer(self, scorer: Scorer, baskets: CSR, n: int, threads: int | None) -> Offered:
        shape = baskets.n_rows, min(whole_number("n", n), self.data.n_items)
        check_limits(_BYTES_PER_OFFER * shape[0] * shape[1])
        offered = Offered(np.empty(shape, np.int32), np.empty(shape), np.empty(shape, np.int64))

        def work(start: int) -> None:
            check_limits()
            stop, space = start + _BASKETS_AT_ONCE, accumulator(len(self._order), self._n_columns)
            part = Offered(*(column[start:stop] for column in offered))  # type: ignore[arg-type]
            offer_items(scorer, baskets.part(start, stop), space, part)

        map_in_threads(work, range(0, baskets.n_rows, _BASKETS_AT_ONCE), threads)
        return offered

    def _recommend(
        self, data: Transactions, n: int, *, threads: int | None, name_baskets: bool
    ) -> Recommendations:
        offered = self._offer(self._scorer, self._baskets(data), n, threads)
        is_offer = offered.items >= 0
        items, cited = offered.items[is_offer], offered.reasons[is_offer]
        columns: dict[str, Column] = {}
        if name_baskets:
            rows = np.arange(data.n_records)
            names = np.fromiter(data.ids(rows), object) if data.ids else rows
            columns["basket"] = names.repeat(is_offer.sum(1))
        sources = _or_else(self._reasons.sources, cited, -1)
        columns |= {"item": self._labels[items], "score": offered.scores[is_offer]}
        columns["reason"] = self._words[sources]
        columns |= self._figures(items, cited)
        run = replace(self.run, method=_SCORE)
        return OfferTable.noting_unknown(self.data, columns, run, self._translator, data)

    @cached_property
    def _words(self) -> NDArray[Any]:
        return np.array([*(f"bought with {label}" for label in self._labels), "popular"], object)

    def _figures(self, items: Ints, cited: Ints) -> dict[str, Column]:
        """Each offer's reason as a rule. That of a popular item has no antecedent."""
        is_cited, sources = cited >= 0, _or_else(self._reasons.sources, cited, -1)
        counts = _or_else(self._reasons.counts, cited, self._counts[items]).astype(np.int64)
        return {
            "antecedents": CSR.from_lengths(
                is_cited.astype(np.int8), self._order[sources[is_cited]]
            ),
            "consequents": CSR.from_matrix(self._order[items][:, None]),
            "count": counts,
            "confidence": counts / _or_else(self._counts, sources, self._n_counted),
            "lift": _or_else(self._lifts, cited, 1.0),
        }


class OfferTable(Recommendations):
    """Suggested items, best first, each with its `score` and its `reason`."""

    printed = "basket", "item", "score", "reason", "count", "confidence", "lift"
    advisor = "The model knows"


def _indexed(links: Learned, n_items: int) -> Links:
    lengths = np.bincount(links.sources, minlength=n_items)
    return Links(CSR.from_lengths(lengths, links.targets), links.weights)


def _or_else(values: NDArray[Any], places: Ints, otherwise: Any) -> NDArray[Any]:
    """The values at these places, and `otherwise` where a place is -1."""
    return np.where(places < 0, otherwise, values[places] if len(values) else otherwise)
