"""What itemsift raises and warns."""

from numbers import Integral


class InputError(ValueError):
    """The data or an option is wrong. The message names the cause."""


class PartialResultWarning(UserWarning):
    """A limit or Ctrl-C ended a search, so its result covers only the sizes that were finished."""


class UnknownItemWarning(UserWarning):
    """A basket holds an item that the rules' data never had."""


def whole_number(name: str, value: object, least: int = 1) -> int:
    """The option `name` as an int, checked to be at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def one_of(name: str, value: str, *choices: str) -> str:
    """The option `name`, checked to be among the choices."""
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value
