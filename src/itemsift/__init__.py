"""Find which things really go together in your data.

Names load on first use, so that importing the package, or `itemsift --help`, is instant.
"""

# ruff: noqa: E402

from importlib import import_module
from typing import TYPE_CHECKING, Any

from itemsift.kernels.sources import record_sources

record_sources()  # first, so that it sees every other module being imported

from itemsift.errors import InputError as InputError
from itemsift.errors import LimitError as LimitError
from itemsift.errors import PartialResultWarning as PartialResultWarning
from itemsift.errors import UnknownItemWarning as UnknownItemWarning
from itemsift.runtime.forks import watch_forks

watch_forks()

from itemsift.version import __version__ as __version__

if TYPE_CHECKING:
    from itemsift import synthetic as synthetic
    from itemsift.data.transactions import Transactions as Transactions
    from itemsift.explorer.server import explore as explore
    from itemsift.inputs import read as read
    from itemsift.inputs import sniff as sniff
    from itemsift.miners.compare.compare import compare as compare
    from itemsift.miners.compare.result import Comparison as Comparison
    from itemsift.miners.drivers.drivers import drivers as drivers
    from itemsift.miners.drivers.result import Drivers as Drivers
    from itemsift.miners.frequent.frequent import frequent as frequent
    from itemsift.miners.frequent.result import Frequent as Frequent
    from itemsift.miners.ranges.model import RangeModel as RangeModel
    from itemsift.miners.ranges.ranges import ranges as ranges
    from itemsift.miners.recommender.model import Recommender as Recommender
    from itemsift.miners.recommender.recommender import recommender as recommender
    from itemsift.miners.selfsufficient.explanation import Explanation as Explanation
    from itemsift.miners.selfsufficient.found import Found as Found
    from itemsift.miners.selfsufficient.mine import explain as explain
    from itemsift.miners.selfsufficient.mine import mine as mine
    from itemsift.miners.substitutes.substitutes import Substitutes as Substitutes
    from itemsift.miners.substitutes.substitutes import substitutes as substitutes
    from itemsift.miners.summaries.summarize import summarize as summarize
    from itemsift.rules.table import Rules as Rules


_HOMES = {
    "Drivers": "miners.drivers.result",
    "drivers": "miners.drivers.drivers",
    "Comparison": "miners.compare.result",
    "compare": "miners.compare.compare",
    "Frequent": "miners.frequent.result",
    "frequent": "miners.frequent.frequent",
    "RangeModel": "miners.ranges.model",
    "ranges": "miners.ranges.ranges",
    "Recommender": "miners.recommender.model",
    "recommender": "miners.recommender.recommender",
    "Explanation": "miners.selfsufficient.explanation",
    "Found": "miners.selfsufficient.found",
    "Rules": "rules.table",
    "explore": "explorer.server",
    "explain": "miners.selfsufficient.mine",
    "mine": "miners.selfsufficient.mine",
    "Substitutes": "miners.substitutes.substitutes",
    "substitutes": "miners.substitutes.substitutes",
    "summarize": "miners.summaries.summarize",
    "synthetic": "synthetic",
    "Transactions": "data.transactions",
    "read": "inputs",
    "sniff": "inputs",
}

__all__ = ["InputError", "LimitError", "PartialResultWarning", "UnknownItemWarning", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'itemsift' has no attribute {name!r}")
    module = import_module(f"itemsift.{_HOMES[name]}")
    globals()[name] = module if _HOMES[name] == name else getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
