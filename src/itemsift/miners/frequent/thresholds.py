"""Supports as exact counts."""

import math
from decimal import Decimal
from fractions import Fraction

from itemsift.errors import LARGEST_WHOLE, InputError, as_float, shown, whole_number

Share = float | Fraction | Decimal


def exact_share(name: str, share: object) -> Fraction:
    """The option `name` as the decimal that was typed, checked to lie in (0, 1]."""
    if isinstance(share, bool) or not 0 < as_float(share) <= 1:
        raise InputError(
            f"{name} must be a share above 0 and at most 1, such as 0.05 for 5%, "
            f"not {shown(share)}."
        )
    return Fraction(str(share))


def count_for(name: str, share: object, n_records: int) -> int:
    """The fewest records that make up this share."""
    count = math.ceil(exact_share(name, share) * n_records)
    # A quotient such as 5 / 6 can round up, and must still mean 5 of 6.
    if isinstance(share, float) and count > 1 and (count - 1) / n_records == share:
        return count - 1
    return max(count, 1)


def least_count(min_support: Share | None, min_count: int | None, n_records: int) -> int:
    """The count that whichever of the two options was given asks for."""
    if (min_support is None) == (min_count is None):
        raise InputError(
            "Give one threshold: min_support, a share such as 0.01, "
            "or min_count, a number of records."
        )
    if min_support is None:
        return whole_number("min_count", min_count, most=LARGEST_WHOLE)
    return count_for("min_support", min_support, n_records)
