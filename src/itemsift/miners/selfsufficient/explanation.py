"""Why an itemset is a finding or is not, as figures and as a sentence."""

import math
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from typing import Any

from itemsift.data.labels import Items
from itemsift.results.cells import p_text
from itemsift.stats.self_sufficiency import Verdict
from itemsift.text import braces, plural, printable

_NAMED_SUPERSETS = 3


@dataclass(frozen=True)
class Partition:
    """The test of one way to split an itemset in two."""

    left: Items
    right: Items
    n_records: int  # on which it was tested
    count: int
    expected: float  # if the two parts were independent
    log10_p: float

    @property
    def p_value(self) -> float:
        return float(10**self.log10_p)

    def passes(self, log10_critical_value: float) -> bool:
        critical = log10_critical_value
        return self.log10_p <= critical or math.isclose(self.log10_p, critical)


@dataclass(frozen=True)
class Cause:
    """Why an itemset that is not productive would seem so, and its test without allowing for it."""

    name: str  # "basket size", or the columns
    reason: str
    expected: float
    log10_p: float


@dataclass(frozen=True)
class Deficit:
    """The test of a pair that is significantly rarer than chance, as `substitutes` makes it."""

    expected: float
    log10_p: float


@dataclass(frozen=True, repr=False)
class Explanation:
    """`str()` gives the reason in words.

    `partition` is the test that decided the verdict, the one with the greatest p, and `count`,
    `expected` and `p_value` are its figures. `partitions` are the weakest ones on the whole domain.
    """

    items: Items
    verdict: Verdict
    partition: Partition
    partitions: tuple[Partition, ...]
    leverage: float
    lift: float
    log10_critical_value: float
    conditions: str = ""  # how the test differs from the plain one
    cause: Cause | None = None  # for "not-productive"
    deficit: Deficit | None = None  # the same
    subsuming_item: Hashable | None = None  # for "redundant": this is in every record with...
    subsumed: Items = ()  # ... these
    supersets: tuple[Items, ...] = ()  # the self-sufficient ones
    left_out_because: str = ""  # for "outside-top-k"
    stopped_by: str | None = None  # as in the search's `Run`
    partial_mark: str = ""

    @property
    def complete(self) -> bool:
        """False if the search was stopped: a full one may rank the itemset otherwise."""
        return self.stopped_by is None

    @property
    def count(self) -> int:
        return self.partition.count

    @property
    def expected(self) -> float:
        return self.partition.expected

    @property
    def log10_p(self) -> float:
        return self.partition.log10_p

    @property
    def p_value(self) -> float:
        return self.partition.p_value

    @property
    def critical_value(self) -> float:
        return float(10**self.log10_critical_value)

    def to_dict(self) -> dict[str, Any]:
        names = "complete", "count", "expected", "p_value", "log10_p", "critical_value"
        figures = {name: getattr(self, name) for name in names}
        return asdict(self) | figures | {"sentence": str(self)}

    def __repr__(self) -> str:
        return f"{self._reason()} {self.partial_mark}".rstrip()

    def _reason(self) -> str:
        itemset = braces(self.items)
        if len(self.items) < 2:
            occurs = f"It is in {plural(self.count, 'record')}"
            return f"{itemset} is not productive: an association takes two items or more. {occurs}."
        match self.verdict:
            case "self-sufficient":
                beyond = (
                    f" That holds apart from {self._supersets()} too." if self.supersets else ""
                )
                return f"{itemset} is self-sufficient. It {self._test()}{beyond}"
            case "not-productive" if deficit := self.deficit:
                return (
                    f"{itemset} is not productive: it is significantly rarer than chance, so its "
                    f"items may be substitutes. It {self._test()} The test for substitutes expects "
                    f"{_expected_text(deficit.expected)}, and gives p = {p_text(deficit.log10_p)}."
                )
            case "not-productive" if cause := self.cause:
                without = f"{_expected_text(cause.expected)} would be expected and "
                without *= not math.isclose(cause.expected, self.expected)
                return (
                    f"{itemset} is not productive: {cause.reason}. It {self._test()} Without "
                    f"allowing for {cause.name}, {without}p would be {p_text(cause.log10_p)}."
                )
            case "not-productive":
                is_above = self.count > self.expected
                why = "chance can explain it" if is_above else "it is no more common than expected"
                return f"{itemset} is not productive: {why}. It {self._test()}"
            case "redundant":
                holders = f" with {braces(self.subsumed)}" if self.subsumed else ""
                return (
                    f"{itemset} is redundant: every record{holders} has "
                    f"{printable(self.subsuming_item)}, so naming it adds nothing. "
                    f"The itemset {self._test()}"
                )
            case "not-independently-productive":
                return (
                    f"{itemset} is not independently productive: it is explained by "
                    f"{self._supersets()}. In the {plural(self.partition.n_records, 'record')} "
                    f"without the extra items, it {self._test()}"
                )
            case "outside-top-k":
                return f"{itemset} is productive, but {self.left_out_because}. It {self._test()}"

    def _supersets(self) -> str:
        named = [braces(superset) for superset in self.supersets[:_NAMED_SUPERSETS]]
        if others := len(self.supersets) - len(named):
            named.append(plural(others, "other superset"))
        return named[0] if len(named) == 1 else f"{', '.join(named[:-1])} and {named[-1]}"

    def _test(self) -> str:
        test = self.partition
        passes = test.passes(self.log10_critical_value)
        expected = _expected_text(test.expected)
        return (
            f"occurs in {plural(test.count, 'record')}, where {expected} would be "
            f"expected if {braces(test.left)} and {braces(test.right)} were independent"
            f"{self.conditions} "
            f"(p = {p_text(test.log10_p)}, {'within' if passes else 'above'} the critical value of "
            f"{p_text(self.log10_critical_value)})."
        )


def _expected_text(expected: float) -> str:
    return f"{expected:,.1f}" if expected >= 1 else f"{expected:.2g}"
