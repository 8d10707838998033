"""Categories and negations, added to each record by hand."""

from oracles.opus import Oracle


def ancestors(item, parents):
    return [parents[item], *ancestors(parents[item], parents)] if item in parents else []


def with_categories(records, parents, level=None):
    def items(item):
        chain = [item, *ancestors(item, parents)]
        return chain if level is None else chain[1 : level + 1][-1:] if level else [item]

    kept = {name for record in records for item in record for name in items(item)}
    return [
        {name for item in record for name in (item, *ancestors(item, parents))} & kept
        for record in records
    ]


def with_negations(records, negated, unknown):
    """`unknown` maps an item to the rows where it is unknown."""
    return [
        set(record)
        | {f"not {x}" for x in negated if x not in record and row not in unknown.get(x, ())}
        for row, record in enumerate(records)
    ]


class DerivedOracle(Oracle):
    """Keeps apart an item, its negation and its ancestors, and a negation and its column.

    Negations alone make no itemset.
    """

    def __init__(self, records, parents, **options):
        super().__init__(records, **options)
        self.parents = parents

    def clash(self, first, second):
        x, y = first.removeprefix("not "), second.removeprefix("not ")
        same_column = "=" in x and x.split("=")[0] == y.split("=")[0]
        return x == y or x in ancestors(y, self.parents) or (same_column and x != first)

    def top(self, k=100, measure="leverage", **options):
        return [
            score
            for score in super().top(None, measure, **options)
            if not any(self.clash(a, b) for a in score.items for b in score.items if a != b)
            and not all(item.startswith("not ") for item in score.items)
        ][:k]
