"""What the model says about one itemset or one rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from itemsift.data.labels import Items
from itemsift.text import braces

Verdict = Literal["frequent", "infrequent", "unknown"]
_VERDICTS = {
    "frequent": "it is certainly frequent",
    "infrequent": "it is certainly not frequent",
    "unknown": "only the data can tell whether it is frequent",
}


class Bounds(tuple[Any, Any]):
    """The pair `(low, high)`. `str()` gives it in words, with its derivation."""

    subject: dict[str, Items]  # the "items", or the "antecedent" and the "consequent"
    verified: bool  # counted, and not inferred
    derivation: tuple[str, ...]  # sentences

    @classmethod
    def of(
        cls, low: float, high: float, verified: bool, derivation: Sequence[str], **subject: Items
    ) -> Bounds:
        bounds = cls((low, high))
        bounds.subject, bounds.verified, bounds.derivation = subject, verified, tuple(derivation)
        return bounds

    @property
    def low(self) -> Any:
        return self[0]

    @property
    def high(self) -> Any:
        return self[1]

    @property
    def status(self) -> str:
        return "verified" if self.verified else "inferred"

    def verdict(self, min_count: int) -> Verdict:
        if self.low >= min_count:
            return "frequent"
        return "infrequent" if self.high < min_count else "unknown"

    def to_dict(self) -> dict[str, Any]:
        figures = {"low": self.low, "high": self.high, "status": self.status}
        return {**self.subject, **figures, "derivation": self.derivation}

    def __str__(self) -> str:
        measure, style = ("count", ",") if "items" in self.subject else ("confidence", ".4g")
        span = f"{self.low:{style}}" + (f" to {self.high:{style}}" if self.high > self.low else "")
        subject = " -> ".join(map(braces, self.subject.values()))
        return "\n  ".join([f"{subject}: {measure} {span} ({self.status}).", *self.derivation])


@dataclass(frozen=True)
class Report:
    """Bounds, with the verdict at a threshold and, if it was asked for, the true value."""

    bounds: Bounds
    min_count: int | None = None
    true_value: float | None = None
    partial_mark: str = ""

    def to_dict(self) -> dict[str, Any]:
        figures = self.bounds.to_dict() | {"complete": not self.partial_mark}
        if self.min_count is not None:
            figures |= {"min_count": self.min_count, "verdict": self.bounds.verdict(self.min_count)}
        return figures if self.true_value is None else figures | {"true_value": self.true_value}

    def __str__(self) -> str:
        lines = [str(self.bounds)]
        if self.min_count is not None:
            verdict = _VERDICTS[self.bounds.verdict(self.min_count)]
            lines.append(f"At a minimum count of {self.min_count:,}, {verdict}.")
        if self.true_value is not None:
            style = "," if isinstance(self.true_value, int) else ".4g"
            lines.append(f"Counted in the data, it is {self.true_value:{style}}.")
        return "\n".join(filter(None, [*lines, self.partial_mark]))
