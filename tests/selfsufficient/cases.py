"""Small awkward data sets, each in the package's form and the oracle's, and their comparison."""

import random
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import polars as pl
import pytest
from oracles.opus import Oracle, exact_log10

import itemsift
from itemsift.data.columns import Columns, RecordColumn
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR

ORACLE_OPTIONS = "k", "measure", "filter", "redundancy", "max_size", "including", "excluding"


def record_column(cells):
    """None is a blank."""
    values = sorted({str(cell) for cell in cells if cell is not None})
    codes = [-1 if cell is None else values.index(str(cell)) for cell in cells]
    return RecordColumn(pl.Series(values), np.array(codes, np.int32))


@dataclass(frozen=True, eq=False)
class Case:
    records: list
    blanks: dict = field(default_factory=dict)  # by item, the rows where it is unknown
    stores: list | None = None
    by_size: bool = False

    @cached_property
    def items(self):
        """In the order of first appearance, so that codes do not follow the labels."""
        return list(dict.fromkeys(item for record in self.records for item in sorted(record)))

    @property
    def given(self):
        return (["store"] * bool(self.stores) + ["size"] * self.by_size) or None

    @cached_property
    def data(self):
        items, details = self.items, {}
        if self.blanks:
            unknown = CSR.from_lists([sorted(self.blanks.get(item, ())) for item in items])
            names = [f"column {item}" for item in items]
            columns = Columns(names, np.arange(len(items), dtype=np.int32), unknown.lengths)
            details.update(columns=columns, unknown=unknown)
        if self.stores:
            details.update(record_columns={"store": lambda: record_column(self.stores)})
        rows = CSR.from_lists([list(map(items.index, record)) for record in self.records])
        return Transactions.from_rows(rows, items, **details)

    @cache  # noqa: B019
    def oracle(self, alpha=0.05, correction=True):
        strata = [
            (self.stores and self.stores[row], self.by_size and len(record))
            for row, record in enumerate(self.records)
        ]
        return Oracle(
            self.records, strata=strata, unknown=self.blanks, alpha=alpha, correction=correction
        )

    def shuffled(self, seed):
        rows = random.Random(seed).sample(range(len(self.records)), len(self.records))
        return replace(
            self,
            records=[self.records[row] for row in rows],
            blanks={
                item: {new for new, old in enumerate(rows) if old in blank}
                for item, blank in self.blanks.items()
            },
            stores=self.stores and [self.stores[row] for row in rows],
        )

    def mine(self, **options):
        return itemsift.mine(self.data, given=self.given, adjust=False, **options)

    def check(self, **options):
        """Assert that `mine` equals the oracle. Returns the result, the oracle and its answer."""
        oracle = self.oracle(options.get("alpha", 0.05), options.get("correction", True))
        wanted = oracle.mine(**{name: options[name] for name in ORACLE_OPTIONS if name in options})
        found = self.mine(**options)
        assert found.complete
        tables = {"self-sufficient": found, "not-independently-productive": found.rejected}
        for verdict, table in tables.items():
            scores = [score for score, its_verdict in wanted if its_verdict == verdict]
            assert [row.items for row in table] == [score.items for score in scores], options
            for row, score in zip(table, scores, strict=True):
                assert (row.count, row.support) == (score.count, score.count / len(self.records))
                assert_figures(row, score)
                assert row.log10_p == near(exact_log10(score.p))
                assert row.p_value == pytest.approx(float(score.p), rel=1e-9, abs=1e-300)
                if options.get("closures"):
                    assert tuple(row.closure) == oracle.closure(score.items)
                if callable(options.get("measure")):
                    assert row.value == score.value(options["measure"])
        return found, oracle, wanted


def near(value):
    return pytest.approx(float(value), rel=1e-11, abs=1e-11)


def assert_figures(result, score):
    assert result.leverage == pytest.approx(float(score.leverage), rel=1e-15, abs=1e-25)
    assert result.lift == pytest.approx(float(score.lift) if score.count else 0, rel=1e-15)


def rows_of(found):
    """Everything that a result says, for comparing two of them to the last bit."""
    return [
        [(row.items, row.count, row.leverage, row.lift, row.log10_p) for row in table]
        for table in (found, found.rejected)
    ]


def baskets(**counts):
    """`baskets(ab=3, _=2)` is three records of a and b, and two empty ones."""
    return [set(items.strip("_")) for items, count in counts.items() for _ in range(count)]


@cache
def random_case(seed, *, blanks=False, stores=False, by_size=False, items="abcdefg"):
    """Planted itemsets of 2 to 5 items in noise, often with twin items and mirror-image ties."""
    rng, items = random.Random(seed), list(items)
    rng.shuffle(items)
    n, n_stores = rng.choice([40, 100, 160, 240]), rng.choice([2, 3, 7]) if stores else 1
    noise = rng.choice([0.15, 0.35, 0.5])
    rates = [{item: noise * rng.uniform(0.3, 1.6) for item in items} for _ in range(n_stores)]
    sizes = 3 + seed % 3, rng.randint(2, 4)
    planted = [(rng.sample(items, size), rng.uniform(0.1, 0.4)) for size in sizes]
    twist = rng.choice(["none", "none", "twins", "triplets", "implied", "everywhere"])
    skipped = {item: rng.choice([0.05, 0.3, 0.7]) for item in rng.sample(items, rng.randint(1, 4))}
    a, b, c = rng.sample(items, 3)

    rows = []
    for _ in range(n):
        store = min(rng.randrange(n_stores), rng.randrange(n_stores))
        record = {item for item in items if rng.random() < rates[store][item]}
        for itemset, rate in planted:
            if rng.random() < rate:
                record.update(itemset)
            elif len(itemset) > 2 and record.issuperset(itemset[:2]) and seed % 2:
                record.discard(rng.choice(itemset))  # hides it from its own subsets
        followers = {"twins": {b}, "triplets": {b, c}, "implied": {b}}.get(twist, set())
        if a in record:
            record |= followers
        elif twist != "implied":
            record -= followers
        if twist == "everywhere":
            record.add(a)
        # Blanks that depend on the record make an itemset's domain unlike its subsets' domains.
        blank = {
            item
            for item, rate in skipped.items()
            if blanks and rng.random() < rate and (seed % 3 or (a in record) != (b in record))
        }
        rows.append((record - blank, blank, store))
    if rng.random() < 0.4:
        mirror = dict(zip(items, items[::-1], strict=True))
        rows += [({*map(mirror.get, r)}, {*map(mirror.get, u)}, store) for r, u, store in rows]
    return Case(
        records=[record for record, _, _ in rows],
        blanks={
            item: unknown
            for item in items
            if (unknown := {row for row, (_, blank, _) in enumerate(rows) if item in blank})
        },
        stores=[store for _, _, store in rows] if stores else None,
        by_size=by_size,
    )


KINDS = {
    "plain": {},
    "blanks": {"blanks": True},
    "stores": {"stores": True},
    "size": {"by_size": True},
    "blanks and stores": {"blanks": True, "stores": True},
    "stores and size": {"stores": True, "by_size": True},
}


def random_options(rng, case):
    """Any mixture of the switches and constraints."""
    items = rng.sample(case.items, len(case.items))
    options = {
        "k": rng.choice([1, 2, 3, 5, 8, 20, None]),
        "measure": rng.choice(["leverage", "lift"]),
    }
    if rng.random() < 0.5:
        options.update(correction=False, alpha=rng.choice([0.05, 0.05, 0.6]))
    sometimes = {
        "filter": False,
        "redundancy": False,
        "closures": True,
        "value_bound": False,
        "fisher_bound": False,
        "max_size": rng.randint(2, 4),
        "including": items[: rng.randint(1, 3)],
        "excluding": items[-rng.randint(1, 2) :],
        "threads": 3,
    }
    return options | {name: value for name, value in sometimes.items() if rng.random() < 0.25}
