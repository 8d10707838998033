"""What a fitted transformer knows, and the same as plain data.

This is the only place that maps the stored format to live classes. When one of those changes, this
file follows, and the plain keys keep their meaning. A new key must be read with a default.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Self

from itemsift.data.derivation import Derivation, Meaning, Translator
from itemsift.data.hierarchy import Hierarchy
from itemsift.errors import InputError
from itemsift.inputs import read_locally
from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.reading.bins import Bins
from itemsift.reading.context import ColumnEncoder, FittedReader
from itemsift.reading.refusals import Fences

Plain = dict[str, Any]


class FeatureModel(NamedTuple):
    """What it takes to find some itemsets again. It holds no records."""

    itemsets: CSR  # places in the translator's labels
    translator: Translator
    reader: FittedReader | None

    @classmethod
    def of(cls, result: Itemsets) -> Self:
        translator = Translator(result.data.lineage, result.vocabulary.labels)
        return cls(result.vocabulary.places(result.codes), translator, _reader_of(result.data))

    @property
    def layout(self) -> str:
        """Of data that had columns. A matrix of flags leaves them no roles."""
        return self.reader.layout if self.reader and self.reader.roles else "onehot"

    def covers(
        self,
        source: Any,
        layout: str | None = None,
        names: list[Hashable] | None = None,
        is_unnamed: bool = False,
    ) -> tuple[CSR, int]:
        """By itemset, the records of the source that hold it; and the number of records."""
        like = {"like": self.reader} if self.reader else {}
        layout = None if layout == "long" else layout  # its roles bring it along
        data = read_locally(source, {**like, "layout": layout, "names": names})
        if is_unnamed and data.n_items and all(map(self.translator.is_unknown, data.labels)):
            raise InputError(
                "This matrix has no column names, and the itemsets were found in data that has. "
                "Pass a frame with those names, or baskets."
            )
        data = data.translated(self.translator)
        covers = [data.cover(self.itemsets.row(row)) for row in range(self.itemsets.n_rows)]
        return CSR.from_arrays(covers), data.n_records

    def to_plain(self) -> Plain:
        derivation = self.translator.derivation
        return {
            "itemsets": self.itemsets.to_lists(),
            "labels": list(self.translator.labels),
            "read_labels": list(derivation.read_labels),
            "choices": dict(derivation.choices),
            "hierarchy": derivation.hierarchy.pairs(),
            "meanings": {
                label: (meaning.name, meaning.is_category, meaning.is_negated)
                for label, meaning in derivation.meanings.items()
            },
            "reader": reader_to_plain(self.reader),
        }

    @classmethod
    def from_plain(cls, plain: Plain) -> Self:
        meanings = {label: Meaning(*fields) for label, fields in plain["meanings"].items()}
        hierarchy = Hierarchy(plain["hierarchy"])
        derivation = Derivation(plain["read_labels"], plain["choices"], hierarchy, meanings)
        translator = Translator(derivation, plain["labels"])
        itemsets = CSR.from_lists(plain["itemsets"])
        return cls(itemsets, translator, reader_from_plain(plain["reader"]))


def _reader_of(like: Any) -> FittedReader | None:
    reader: FittedReader | None = like.reading.get("like") if hasattr(like, "reading") else like
    return reader


def reader_to_plain(like: Any) -> Plain | None:
    """`like` is whatever `read` takes by that name."""
    if (reader := _reader_of(like)) is None:
        return None
    return {
        "layout": reader.layout,
        "options": dict(reader.options),  # keywords of `read`, for a source of any kind
        "roles": dict(reader.roles),  # more of them, for a source with the same columns
        "columns": {rule.name: _column_to_plain(rule) for rule in reader.rules},
        "labels": list(reader.labels),
        "from_file": reader.from_file,
        "partly_unknown": list(reader.partly_unknown),
        "aside": list(reader.aside),
        "frequency": reader.frequency,
        "aliases": dict(reader.aliases),
    }


def reader_from_plain(plain: Plain | None) -> FittedReader | None:
    if plain is None:
        return None
    return FittedReader(
        layout=plain["layout"],
        options=plain["options"],
        roles=plain["roles"],
        rules=[_column_from_plain(name, column) for name, column in plain["columns"].items()],
        labels=plain["labels"],
        from_file=plain["from_file"],
        partly_unknown=plain["partly_unknown"],
        aside=plain.get("aside", ()),
        frequency=plain.get("frequency"),
        aliases=plain.get("aliases", {}),
    )


def _column_to_plain(rule: ColumnEncoder) -> Plain:
    return {
        "missing": rule.missing,
        "na_values": rule.na_values,
        "decimal": rule.decimal,
        "default_marks": rule.default_marks,
        "mark": rule.mark,
        "is_numeric": rule.is_numeric,
        "bins": rule.bins and (rule.bins.edges, rule.bins.labels),
        "fences": tuple(rule.fences),
        "split": rule.split,
    }


def _column_from_plain(name: Hashable, plain: Mapping[str, Any]) -> ColumnEncoder:
    return ColumnEncoder(
        name=name,
        missing=plain["missing"],
        na_values=plain["na_values"],
        decimal=plain["decimal"],
        default_marks=plain.get("default_marks", True),
        mark=plain.get("mark", "."),
        is_numeric=plain["is_numeric"],
        bins=plain["bins"] and Bins(*plain["bins"]),
        fences=Fences(*plain.get("fences", ())),
        split=plain.get("split"),
    )
