"""Opening format 1, in which itemsift 0.1.0 pickled a transformer with its internal objects.

`pickle.load` looks each of their classes up by its old module and name. While it is loading a
transformer it gets inert stand-ins, whatever those names mean today, and `upgraded` turns these
into plain data. So nothing here follows the live classes.
"""

import sys
import threading
import weakref
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from types import ModuleType
from typing import Any, Self

# Most are there only for `reading={"like": data}`, which stored a whole data set.
_MODULES = {
    "data": "dataset derivation hierarchy transactions",
    "kernels": "ragged",
    "reading": "arff attributes bins csv_sheet delimited files formats frames items job options "
    "records sheet",
}
_TUPLES = {"Bins", "Column", "Columns", "Meaning", "Ragged"}
_FITTED = {
    "Bins",
    "Derivation",
    "Hierarchy",
    "Meaning",
    "Precedent",
    "Ragged",
    "Rule",
    "Translator",
}
_newest = threading.local()


class _OldObject:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _OldObject  # for a method, which is never called


class _OldTuple(tuple[Any, ...]):
    def __new__(cls, *fields: Any) -> Self:
        return super().__new__(cls, fields)


class _OldModule(ModuleType):
    """A module as it is, except to `pickle` while that is loading a transformer."""

    def __getattribute__(self, name: str) -> Any:
        # Pickle's protocols 0 and 1 give no sign of loading, so they get only the vacated names.
        is_vacated = name in _FITTED and name not in vars(self)
        if is_vacated or (_is_loading() and not name.startswith("__")):
            asker = sys._getframe(1).f_globals.get("__name__", "")
            if not asker.startswith("itemsift."):
                return _OldTuple if name in _TUPLES else _OldObject
        return super().__getattribute__(name)


class Migrated:
    """A thread is taken to be loading a pickle for as long as its newest of these is empty."""

    def __new__(cls, *args: Any, **parameters: Any) -> Self:
        self = super().__new__(cls)
        _newest.transformer = weakref.ref(self)
        return self


def _is_loading() -> bool:
    transformer = getattr(_newest, "transformer", lambda: None)()
    return transformer is not None and not vars(transformer)


def provide_old_modules() -> None:
    for package, modules in _MODULES.items():
        for name in (f"itemsift.{package}.{module}" for module in modules.split()):
            with suppress(ModuleNotFoundError):
                import_module(name)
            sys.modules.setdefault(name, ModuleType(name)).__class__ = _OldModule


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """A state of format 1 in format 2."""
    state = dict(old)
    if like := (state.get("reading") or {}).get("like"):
        like = vars(like).get("reading", {"like": like}).get("like")
        state["reading"] = {**state["reading"], "like": _reader(like)}
    if "_translator" in state:
        translator, (starts, places) = state.pop("_translator"), state.pop("_codes")
        derivation = translator.derivation
        tree = derivation.hierarchy
        state["_model"] = {
            "itemsets": [places[a:b].tolist() for a, b in pairwise(starts)],
            "labels": translator.labels,
            "read_labels": derivation.read_labels,
            "choices": derivation.choices,
            "hierarchy": [*tree._parents.items(), *((name, name) for name in tree._categories)],
            "meanings": {label: tuple(fields) for label, fields in derivation.meanings.items()},
            "reader": _reader(state.pop("_reading").get("like")),
        }
    return state


def _reader(precedent: Any) -> dict[str, Any] | None:
    if precedent is None:
        return None
    plain = dict(vars(precedent))
    plain["columns"] = {
        rule["name"]: {key: rule[key] for key in ("missing", "na_values", "decimal", "is_numeric")}
        | {"bins": rule["bins"] and tuple(rule["bins"])}
        for rule in map(vars, plain.pop("rules"))
    }
    return plain
