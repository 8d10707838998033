"""From a DataFrame to cached blocks. Executors read the pieces; the driver numbers the items."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, SupportsInt

import numpy as np
import polars as pl
from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame, Row

from itemsift.data.columns import Columns, RecordColumn
from itemsift.data.labels import label_key
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.layouts.records import record_column
from itemsift.reading.layouts.sheets import READERS
from itemsift.reading.options import check_size
from itemsift.reading.plan import Plan
from itemsift.reading.sheet import Sheet
from itemsift.spark.block import Block
from itemsift.spark.cache import CachedBlocks
from itemsift.spark.dataset import Origin, SparkTransactions
from itemsift.spark.jobs import run_jobs
from itemsift.spark.pieces import Pieces, unpacked
from itemsift.spark.survey import survey
from itemsift.text import plural

MOST_RECORDS = 3_000_000_000  # the product of two counts must fit in 63 bits


def read_frame(frame: DataFrame, context: ReadContext) -> SparkTransactions:
    run = partial(run_jobs, frame.sparkSession.sparkContext)
    pieces = Pieces.of(frame, context)
    plan, piece_context = run(partial(survey, pieces, context))
    if plan.layout == "long" and plan.ids:
        pieces = run(partial(pieces.grouped_by, plan.ids))
    reader = _Reader(plan, piece_context)
    read = run(lambda: pieces.map(reader.read_and_list, reader.places(pieces)))
    try:
        read.persist(StorageLevel.MEMORY_AND_DISK)
        stock = run(lambda: read.map(lambda row: unpacked(row)[1]).treeReduce(_Stock.plus))
        for why, number in stock.dropped.items():
            context.dropped(number, *why)
        _check(stock, context)
        labels = sorted(stock.column_of, key=label_key)
        of_item = np.array([stock.column_of[label] for label in labels], np.int32)
        columns = stock.columns and stock.columns._replace(of_item=of_item)
        code_of = {label: code for code, label in enumerate(labels)}
        numbered = partial(Block.numbered, code_of=code_of, columns=columns)
        blocks = read.map(lambda row: numbered(unpacked(row)[0]))
        cached = CachedBlocks(blocks.filter(lambda block: block.n_records > 0))
    finally:
        read.unpersist()
    for what, names in stock.named.items():
        context.name(what, sorted(names, key=label_key))
    if columns:
        unknown = (name for name, n in zip(columns.names, columns.n_unknown, strict=True) if n)
        context.name(f"{plural(int(columns.n_unknown.sum()), 'unknown cell')} in", unknown)
    origin = Origin(
        partial(reader.again, pieces),
        stock.record_columns,
        partial(reader.column, pieces.blank),
        stock.item_columns,
        bool(plan.ids),
        (numbered,),
    )
    return SparkTransactions(
        n_records=stock.n_records,
        labels=labels,
        columns=columns,
        summary=f"{stock.summary} on Spark",
        cached=cached,
        origin=origin,
    )


def _check(stock: _Stock, context: ReadContext) -> None:
    if not stock.n_records:
        raise InputError(" ".join(["The data has no records.", *context.notes]))
    if stock.n_records > MOST_RECORDS:
        raise InputError(f"The data has more than {MOST_RECORDS:,} records, which is the limit.")
    if context.from_file and context.options.encoding is None:
        for label in stock.column_of:
            if "\N{REPLACEMENT CHARACTER}" in str(label):  # Spark's mark for bytes it cannot decode
                raise InputError(f"{label!r} is not UTF-8. Pass encoding=, such as iso-8859-1.")


class _Stock(NamedTuple):
    """What some pieces hold."""

    n_records: int
    column_of: dict[Hashable, int]  # by label
    columns: Columns | None
    dropped: Counter[tuple[str, str, bool]]
    named: dict[str, set[Hashable]]
    record_columns: Sequence[str]
    item_columns: Sequence[str]
    summary: str

    def plus(self, other: _Stock) -> _Stock:
        self.column_of.update(other.column_of)
        check_size(0, len(self.column_of))
        for what, names in other.named.items():
            self.named.setdefault(what, set()).update(names)
        columns = self.columns
        if columns and other.columns:
            columns = columns._replace(n_unknown=columns.n_unknown + other.columns.n_unknown)
        return self._replace(
            n_records=self.n_records + other.n_records,
            columns=columns,
            dropped=self.dropped + other.dropped,
        )


@dataclass
class _Ledger(ReadContext):
    """Keeps a piece's notes as figures, to be added up."""

    drops: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    named: dict[str, set[Hashable]] = field(default_factory=dict)

    def dropped(self, number: SupportsInt, noun: str, reason: str = "", loud: bool = True) -> None:
        self.drops[noun, reason, loud] += int(number)

    def name(self, what: str, names: Iterable[Hashable], loud: bool = False) -> None:
        self.named[what] = set(names)


@dataclass(frozen=True)
class _Reader:
    """Its blocks still have labels and codes of their own."""

    plan: Plan
    context: ReadContext

    def places(self, pieces: Pieces, given: Sequence[str] = ()) -> list[int]:
        named = [*self.context.options.set_aside, *given]
        return [*self.plan.items, *map(pieces.blank.find, named)]

    def read_and_list(self, sheet: Sheet) -> tuple[Block, _Stock]:
        ledger = _Ledger(self.context.options, self.context.from_file, self.context.like)
        ids = self.plan.ids if self.plan.layout == "long" else ()
        data = READERS[self.plan.layout](sheet, replace(self.plan, ids=ids), ledger)
        if self.plan.layout in ("table", "onehot"):  # their notes are about whole columns
            ledger = _Ledger(ledger.options)
        return Block.of(data), _Stock(
            n_records=data.n_records,
            column_of=dict(zip(data.labels, data.column_of.tolist(), strict=True)),
            columns=data.columns,
            dropped=ledger.drops,
            named=ledger.named,
            record_columns=list(data.record_columns),
            item_columns=list(data.item_columns),
            summary=data.summary,
        )

    def column(self, sheet: Sheet, name: str, values: pl.Series) -> RecordColumn:
        no_codes = np.empty(0, np.int32)
        return record_column(sheet, sheet.find(name), values, no_codes, self.context.options)

    def again(
        self, pieces: Pieces, given: Sequence[str], use: Callable[[Block], object]
    ) -> RDD[object]:
        """What `use` makes of each block, when that has its ids and the `given` columns."""

        def read(sheet: Sheet) -> list[object]:
            data = READERS[self.plan.layout](
                sheet, self.plan, _Ledger(self.context.options, like=self.context.like)
            )
            block = replace(Block.of(data), ids=data.ids, record_columns=data.record_columns)
            block.item_columns = data.item_columns
            return [use(block)] if data.n_records else []

        rows: RDD[Row] = pieces.map(read, [*self.places(pieces, given), *self.plan.ids])
        return rows.flatMap(unpacked)
