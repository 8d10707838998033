"""What the report shows of the drivers. No record is among it."""

import math

from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.description import follow_up_note
from itemsift.miners.drivers.explanation import DriverExplanation, rejection
from itemsift.miners.drivers.figures import EFFECTS
from itemsift.miners.drivers.tables import Driver, DriverTable
from itemsift.report.about import allowed_for
from itemsift.report.page import Json
from itemsift.results.cells import p_text
from itemsift.results.content import listing, page_content, why_nothing
from itemsift.text import plural

ORDERS = {
    "leverage": ("extra records", "how many more have the target than chance would give"),
    "lift": ("strength", "how many times as many have the target as chance would give"),
}


def content(config: DriverConfig, found: DriverTable, rejected: DriverTable) -> Json:
    data, run, options = config.test.data, found.run, found.run.options
    nothing = why_nothing(run, "no rule raises the rate by more")
    lists = [listing("drivers", list(map(_entry, found)), len(found), nothing)]
    if options["filter"]:
        entries = list(map(_entry, rejected))
        lists.append(listing("rejected", entries, len(rejected), "Nothing was rejected."))
    label, meaning = ORDERS[options["measure"]]
    size = options["max_size"]
    scope = f" Rules have up to {plural(size, 'condition')}." if size else ""
    facts = [(f"Ordered by {label}:", f"{meaning}.{scope}"), allowed_for(data)]
    if config.held_out is None:
        facts.append(
            ("The effects are optimistic,", "as these rules were chosen for being strong.")
        )
    else:
        held = plural(config.held_out.n_records, "record")
        facts.append(("The drivers' effects are from", f"{held} that the search did not see."))
    if options["excluding"]:
        facts.append(("Left out:", f"{', '.join(map(str, options['excluding']))}."))
    if not options["filter"]:
        facts.append(("Not filtered:", "a rule is listed even if a better one explains it."))
    cautions = [*follow_up_note(config), *data.design.omitted]
    target = {"target": str(options["target"])}
    return page_content("drivers", data, run, lists, facts, cautions) | target


def explained(explanation: DriverExplanation) -> Json:
    """An entry for any rule."""
    entry = _entry(explanation.rule)
    entry["detail"] |= {"verdict": explanation.verdict, "reason": explanation.reason}
    return entry


def _entry(rule: Driver) -> Json:
    detail: Json = {
        name: [_plain(getattr(rule, name + end)) for end in ("", "_low", "_high")]
        for name in EFFECTS
    }
    if hasattr(rule, "reason"):
        detail |= {"verdict": rule.reason, "reason": rejection(rule.reason, rule.explained_by)}
    return {
        "items": list(map(str, rule.conditions)),
        "coverage": rule.coverage,
        "count": rule.count,
        "rate": rule.rate if rule.coverage else 0,
        "baseRate": _plain(rule.base_rate),
        "odds": 0 if math.isnan(rule.odds_ratio) else min(rule.odds_ratio, 1e300),
        "p": p_text(rule.log10_p),
        "log10P": rule.log10_p,
        "detail": detail | {"confirmed": getattr(rule, "confirmed", None)},
    }


def _plain(number: float) -> float | str:
    """JSON has no infinity and no NaN, but JavaScript reads them from text."""
    return number if math.isfinite(number) else "NaN" if math.isnan(number) else "Infinity"
