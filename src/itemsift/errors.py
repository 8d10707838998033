"""What itemsift raises and warns."""

import math
import reprlib
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from numbers import Complex, Integral, Number, Rational, Real
from typing import Any

LARGEST_WHOLE = 2**63 - 1


class InputError(ValueError):
    """The data or an option is wrong. The message names the cause."""


class LimitError(InputError):
    """A limit ended the work where there is no partial result to give."""


class VaryingColumnError(InputError):
    """A column has several values within one record."""


class PartialResultWarning(UserWarning):
    """A limit or Ctrl-C ended a search, so its result covers only the sizes that were finished."""


class UnknownItemWarning(UserWarning):
    """A basket holds an item that the rules' data never had."""


def shown(value: object) -> str:
    """An option's value for a message, however long it is."""
    if isinstance(value, int) and value.bit_length() > 10_000:
        return "a number of thousands of digits"
    return reprlib.Repr(maxstring=200, maxother=200).repr(value)


def whole_number(name: str, value: object, least: int = 1, most: float | None = None) -> int:
    """The option `name` as an int, checked to be from `least` to `most`.

    Without `most` it is a bound, which past what any count can reach means no bound.
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {shown(value)}.")
    if most is None:
        return min(int(value), LARGEST_WHOLE)
    if int(value) > most:
        raise InputError(f"{name} can be at most {most:,}, not {shown(value)}.")
    return int(value)


def as_float(value: Any) -> float:
    """Any real number, Fraction and Decimal included. NaN for whatever no float can stand for."""
    if isinstance(value, Real) or (isinstance(value, Number) and not isinstance(value, Complex)):
        with suppress(OverflowError, ValueError):
            return float(value)  # type: ignore[arg-type]
    return math.nan


def real_number(
    name: str,
    value: object,
    least: float = 0,
    most: float = math.inf,
    *,
    above: bool = False,
    below: bool = False,
) -> float:
    """The option `name` as a float from `least` to `most`, or strictly `above` or `below` them."""
    number = math.nan if isinstance(value, bool) else as_float(value)
    if (
        least <= number <= most
        and not (above and number == least)
        and not (below and number == most)
    ):
        return number
    span = f"above {least:g}" if above else f"of at least {least:g}"
    if most < math.inf:
        span += f" and {'below' if below else 'at most'} {most:g}"
        span = span if above or below else f"from {least:g} to {most:g}"
    if isinstance(value, Rational) and math.isnan(as_float(value)):
        span += " that a float can hold"
    raise InputError(f"{name} must be a number {span}, not {shown(value)}.")


def flag(name: str, value: Any) -> bool:
    """The option `name` as a bool. Text such as "no" would otherwise count as True."""
    if value is not None and not (isinstance(value, Hashable) and value in (True, False)):
        raise InputError(f"{name} must be True or False, not {shown(value)}.")
    return bool(value)


def one_of(name: str, value: object, *choices: str) -> str:
    """The option `name`, checked to be among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {shown(value)}.")
    return value


@contextmanager
def refusing_surrogates() -> Iterator[None]:
    """For a block that needs names in UTF-8, as exports and Polars do."""
    try:
        yield
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 30, 0) : error.start + 30]
        raise InputError(
            f"The name in {near!r} holds a lone surrogate, which is not text. "
            "Decode the data with its own encoding, or rename the item."
        ) from None
