"""The way in: `read` hands a source to this machine's readers, or to Spark's."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack, overload

from itemsift import spark
from itemsift.data.dataset import Dataset
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError, refusing_surrogates
from itemsift.reading.context import ReadContext
from itemsift.reading.finishing import finished, with_aliases
from itemsift.reading.local import read_source
from itemsift.reading.options import ReadOptions
from itemsift.reading.plan import Plan
from itemsift.reading.sniff.source import sniff_source

_FOR_ANY = "like", "threads"
# The options of miners that name columns. "grouping" is the `by` of `compare`.
_DESIGN = "given", "cluster", "weight", "design_strata", "grouping"
_ITEMS = "target", "including", "excluding", "negate"  # and those that name items


@overload
def read[AnyDataset: Dataset](source: AnyDataset, **options: Unpack[ReadOptions]) -> AnyDataset: ...  # type: ignore[overload-overlap]
@overload
def read(source: object, **options: Unpack[ReadOptions]) -> Transactions: ...
def read(source: object, **options: Unpack[ReadOptions]) -> Dataset:
    """Records of items from a file, a data frame, an array, or a list or dict of baskets.

    Args:
        source: A path (`-` is standard input) or open file of CSV or other delimited text,
            which may be compressed, Excel, Parquet, JSON Lines or ARFF; a pandas, Polars,
            PyArrow, DuckDB or PySpark object; a NumPy or SciPy matrix; or baskets of objects.
        layout: `baskets` (a record a line), `long` (an item a row), `onehot` (a column an item)
            or `table` (a column an attribute). None decides from the content, and says so.
        id: The column or columns that identify a record.
        item: In long data, the column of items.
        split: The text between the items of a list in one cell. For a table, also a dict of these
            by column, where None keeps a column's cells whole.
        quantity: In long data, a column of amounts; lines at or below zero are dropped.
        frequency: A column that says how many times each row counts.
        value: In long data, the column of each line's money, or two columns to multiply.
        labels: Descriptions to show for item codes: a column of long data, a mapping, or a file
            or frame of two columns. An item can then be asked for by either.
        columns: The only columns to take items from.
        exclude: Columns or items to leave out.
        missing: What a blank cell of a table means: `unknown`, `absent` or an `item` itself.
        na_values: More cells that count as blank; or a dict of these by column, where a column's
            own list replaces the default marks, such as `NA`.
        bins: For a table's numbers and any covariate: a number of bins, edges or `log`; or a dict
            of these by column, where None keeps a column's values as they are.
        merge_case: Merge items that differ only in case.
        keep_empty: Whether a file's empty rows are records. None keeps those that can be, as in
            a sheet of tick boxes.
        sep: The character between cells.
        header: Whether a row names the columns.
        header_rows: The number of rows of the header, of which the first names the columns.
        skip_rows: The number of lines to leave out at the top.
        skip_footer: The number of rows, not counting empty ones, to leave out at the end.
        comment: What a comment line starts with.
        notation: How baskets are written: `plain`, `wrapped` (`{a,b}` or `T1: a,b`), `quoted`
            (`"a,b"`) or `spmf`.
        encoding: The encoding of text. None detects it.
        decimal: `.` or `,`, where the numbers themselves leave it open.
        sheet: A workbook's sheet, by name or position from 0.
        names: The column names of an array or a sparse matrix.
        like: A data set that was read before, whose options, bins and spellings to follow.
        spark: A Spark master or session, to read a Parquet or CSV path there and leave it there.
        threads: The most threads to cut basket text with.

    >>> read([["bread", "milk"], ["milk"]]).count(["milk"])
    2
    """
    return _read(source, options, ReadContext.of(options))


def _read(source: object, options: Mapping[str, Any], context: ReadContext) -> Dataset:
    if isinstance(source, Dataset):
        is_set = {
            name: value is not None if name == "labels" else value
            for name, value in options.items()
        }
        if given := [name for name in options if is_set[name] and name not in _FOR_ANY]:
            raise InputError(f"This data has been read already, so {given[0]}= cannot apply.")
        return source
    if options.get("spark") is not None or type(source).__module__.startswith("pyspark."):
        if context.options.value:
            raise InputError("value= takes data on this machine, not on Spark. Collect it first.")
        return finished(spark.read(source, options.get("spark"), context), context)
    with refusing_surrogates():
        return finished(read_source(source, context), context)


def sniff(source: object, **options: Unpack[ReadOptions]) -> Plan:
    """How `read` would read a source on this machine. It prints as the options that repeat it.

    >>> sniff([{"order": 1, "item": "tea"}, {"order": 1, "item": "jam"}])
    layout='long', id=['order'], item='item'
    """
    if isinstance(source, Dataset) or options.get("spark") is not None:
        raise InputError("sniff takes a file, a frame or baskets on this machine, not yet read.")
    context = ReadContext.of(options)
    given = {
        name: value for name, value in options.items() if value is not None and value is not False
    }
    given |= {"exclude": list(context.options.exclude), "keep_empty": context.options.keep_empty}
    return replace(sniff_source(source, context)[1], given=given)


def read_with(data: Any, options: dict[str, Any]) -> Dataset:
    """Read `data` with the reading options among a miner's, and remove those from `options`."""
    names = options.keys() & ReadOptions.__annotations__.keys() - {"threads"}
    reading = {name: options.pop(name) for name in names}
    return as_dataset(data, options, threads=options.get("threads"), **reading)


def as_dataset(data: Any, mining: Mapping[str, Any] | None = None, /, **options: Any) -> Dataset:
    """What a miner was given as `data`, read unless it has been already.

    The columns that its own options name in `mining` yield no items, and decide no layout.
    """
    context = ReadContext.of(options, _names(mining or {}, _DESIGN))
    context.options.wanted = _names(mining or {}, _ITEMS)
    return _read(data, options, context)


def _names(mining: Mapping[str, Any], options: Iterable[str]) -> tuple[str, ...]:
    values = (mining[name] for name in options if mining.get(name) is not None)
    lists = (x if isinstance(x, Collection) and not isinstance(x, str) else [x] for x in values)
    return tuple(str(name) for names in lists for name in names)


def read_alike(source: Any, reading: Mapping[str, Any]) -> Dataset:
    """`reading` is that of the earlier data. Data that was read already must have its bins."""
    data = as_dataset(source, **reading)
    wanted, actual = _bin_labels(reading), _bin_labels(data.reading)
    for column in wanted:
        if actual.get(column, wanted[column]) != wanted[column]:
            raise InputError(
                f"The column {column!r} was binned differently in the two data sets. Pass the "
                "file or frame itself, or read it with like=, as in read(other, like=found.data)."
            )
    if data.derivation is not None:
        raise InputError("Pass the other data as it was read, not the `data` of a result.")
    return with_aliases(data, reading["like"].aliases) if "like" in reading else data


def read_locally(source: Any, reading: Mapping[str, Any]) -> Transactions:
    """As `read_alike`, for work that gives an answer for each row, whatever it counts for."""
    if "like" in reading:
        reading = {**reading, "like": replace(reading["like"], frequency=None)}
    data = read_alike(source, reading)
    if not isinstance(data, Transactions):
        raise InputError("This takes records that are on this machine. Collect them first.")
    return data


def _bin_labels(reading: Mapping[str, Any]) -> dict[str, list[str] | None]:
    rules = reading["like"].rules if "like" in reading else ()
    return {str(rule.name): rule.bins and list(rule.bins.labels) for rule in rules}
