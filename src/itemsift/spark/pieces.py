"""A DataFrame as sheets of bounded size, on which executors run the ordinary readers."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark import RDD
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as sql

from itemsift.reading.context import ReadContext
from itemsift.reading.numbers import likely_decimal
from itemsift.reading.sheet import Sheet
from itemsift.reading.sources.frames import SeriesSheet

LINES_A_PIECE = 4_000_000
_CELLS_A_PIECE, _BYTES_A_PIECE = 16_000_000, 32_000_000
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


@dataclass(frozen=True)
class Pieces:
    frame: DataFrame  # its columns are named by their places
    blank: SeriesSheet  # the columns' names, without any cell
    ids: Sequence[int] = ()  # if any, the lines of a record must stay in one piece
    n_pieces: int = 0

    @classmethod
    def of(cls, frame: DataFrame, context: ReadContext) -> Pieces:
        named = context.options.header is not False
        blank = SeriesSheet(names=frame.columns, named=named, textual=context.from_file, cells=())
        blank.decimal = likely_decimal(context.options.sep)
        return cls(frame.toDF(*map(str, range(len(frame.columns)))), blank)

    def head(self, n_rows: int) -> Pieces:
        return replace(self, frame=self.frame.limit(n_rows).coalesce(1), n_pieces=1)

    def grouped_by(self, ids: Sequence[int]) -> Pieces:
        cores = self.frame.sparkSession.sparkContext.defaultParallelism
        rounds = self.frame.count() // (LINES_A_PIECE * cores) + 1
        return replace(self, ids=ids, n_pieces=rounds * cores)

    def map(self, function: Callable[[Sheet], object], places: Iterable[int]) -> RDD[Row]:
        """For `unpacked`, the function's result on each piece, of which it may load `places`."""
        blank, is_whole = self.blank, bool(self.n_pieces)

        def apply(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for table in _tables(batches, is_whole):
                cells = {int(column.name): column for column in pl.DataFrame(table)}
                result = pickle.dumps(function(_with_cells(blank, cells)), pickle.HIGHEST_PROTOCOL)
                yield pa.record_batch({"result": pa.array([result], pa.binary())})

        frame = self.frame.select(*map(str, dict.fromkeys([*self.ids, *places])))
        if self.ids:
            frame = frame.repartition(self.n_pieces, _shuffle_key(frame, self.ids))
        return frame.mapInArrow(apply, "result binary").rdd


def unpacked(row: Row) -> Any:
    return pickle.loads(row[0])


def _with_cells(blank: SeriesSheet, cells: Mapping[int, pl.Series]) -> SeriesSheet:
    by_place = [cells.get(place, pl.Series()) for place in range(len(blank.names))]
    return replace(blank, cells=by_place, loaded={})


def _tables(batches: Iterable[pa.RecordBatch], is_whole: bool) -> Iterator[pa.Table]:
    held, fullness = [], 0.0
    for batch in filter(len, batches):
        held.append(batch)
        n_cells = batch.num_rows * batch.num_columns
        fullness += max(n_cells / _CELLS_A_PIECE, batch.nbytes / _BYTES_A_PIECE)
        if fullness >= 1 and not is_whole:
            yield pa.Table.from_batches(held)
            held, fullness = [], 0.0
    if held:
        yield pa.Table.from_batches(held)


def _shuffle_key(frame: DataFrame, ids: Sequence[int]) -> Any:
    """Alike for ids that the reader takes as one. Lines with no id are spread, not piled up."""
    types = dict(frame.dtypes)
    keys = [
        sql.nullif(sql.btrim(name, sql.lit(_SPACES)), sql.lit(""))
        if types[name] == "string"
        else sql.col(name)
        for name in map(str, ids)
    ]
    has_no_id = reduce(or_, map(sql.isnull, keys))
    return sql.when(has_no_id, sql.xxhash64(*frame.columns)).otherwise(sql.xxhash64(*keys))
