"""Find which things really go together in your data.

Names load on first use, so that importing the package, or `itemsift --help`, is instant.
"""

# ruff: noqa: E402

from itemsift.kernels.sources import record_sources

record_sources()  # first, so that it sees every other module being imported

from itemsift.errors import InputError, LimitError, PartialResultWarning, UnknownItemWarning
from itemsift.runtime.forks import watch_forks

watch_forks()

from itemsift.version import __version__ as __version__
lazy import itemsift.synthetic as synthetic
lazy from itemsift.data.transactions import Transactions
lazy from itemsift.explorer.server import explore
lazy from itemsift.inputs import read, sniff
lazy from itemsift.miners.compare.compare import compare
lazy from itemsift.miners.compare.result import Comparison
lazy from itemsift.miners.drivers.drivers import drivers
lazy from itemsift.miners.drivers.result import Drivers
lazy from itemsift.miners.frequent.frequent import frequent
lazy from itemsift.miners.frequent.result import Frequent
lazy from itemsift.miners.ranges.model import RangeModel
lazy from itemsift.miners.ranges.ranges import ranges
lazy from itemsift.miners.recommender.model import Recommender
lazy from itemsift.miners.recommender.recommender import recommender
lazy from itemsift.miners.selfsufficient.explanation import Explanation
lazy from itemsift.miners.selfsufficient.found import Found
lazy from itemsift.miners.selfsufficient.mine import explain, mine
lazy from itemsift.miners.substitutes.substitutes import Substitutes, substitutes
lazy from itemsift.miners.summaries.summarize import summarize
lazy from itemsift.rules.table import Rules

__all__ = [
    "Comparison",
    "Drivers",
    "Explanation",
    "Found",
    "Frequent",
    "InputError",
    "LimitError",
    "PartialResultWarning",
    "RangeModel",
    "Recommender",
    "Rules",
    "Substitutes",
    "Transactions",
    "UnknownItemWarning",
    "compare",
    "drivers",
    "explain",
    "explore",
    "frequent",
    "mine",
    "ranges",
    "read",
    "recommender",
    "sniff",
    "substitutes",
    "summarize",
    "synthetic",
]


def __dir__() -> list[str]:
    return sorted(__all__)
