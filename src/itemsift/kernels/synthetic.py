"""Drawing random records, and spelling them out as text."""

import math

import numpy as np

from itemsift.arrays import Bytes, Floats, Ints
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.jit import kernel
from itemsift.kernels.ragged import Ragged

_SPACE, _NEWLINE, _ZERO = b" \n0"


@kernel
def draw_covers(
    random: np.random.Generator, chances: Floats, n_records: int, certain: Ragged, covers: Ragged
) -> None:
    """Give each item its `certain` records, and each other record by its chance.

    The gaps between records are drawn, so the cost follows the number of occurrences.
    """
    length = 0
    for item in range(len(chances)):
        mean_gap = -1 / math.log1p(-max(chances[item], 1e-100))
        place, stop = certain.starts[item], certain.starts[item + 1]
        record, drawn = -1, -1
        while length < len(covers.values):
            if drawn == record:
                drawn += 1 + int(min(random.standard_exponential() * mean_gap, n_records))
            while place < stop and certain.values[place] <= record:
                place += 1
            record = min(drawn, certain.values[place]) if place < stop else drawn
            if record >= n_records:
                break
            covers.values[unsigned(length)] = record
            length += 1
        covers.starts[item + 1] = length


@kernel
def fill_baskets(
    random: np.random.Generator,
    patterns: Ragged,
    summed_weights: Floats,
    corruption: Floats,
    sizes: Ints,
    baskets: Ragged,
) -> None:
    """Fill each basket to about its size with random patterns that have lost random items.

    The rows of `patterns` are shuffled in place.
    """
    length, first, stop = 0, 0, 0  # patterns.values[first:stop] waits for a basket
    for basket in range(len(sizes)):
        full = length + sizes[basket]
        while length < full:
            if first == stop:
                pattern = np.searchsorted(summed_weights, random.random() * summed_weights[-1])
                first, stop = patterns.starts[pattern], patterns.starts[pattern + 1]
                while first < stop and random.random() < corruption[pattern]:
                    lost = first + int(random.random() * (stop - first))
                    stop -= 1
                    items = patterns.values
                    items[lost], items[stop] = items[stop], items[lost]
            overflows = length + stop - first > full
            if overflows and length > baskets.starts[basket] and random.random() < 0.5:
                break
            while first < stop:
                baskets.values[length] = patterns.values[first]
                first, length = first + 1, length + 1
        baskets.starts[basket + 1] = length


@kernel
def spell_rows(rows: Ragged, numbers: Ints, text: Bytes) -> int:
    """Write each row's numbers as a line, from the end of `text` back. Returns where they start."""
    start = len(text)
    for row in range(len(rows.starts) - 2, -1, -1):
        start -= 1
        text[start] = _NEWLINE
        for i in range(rows.starts[row + 1] - 1, rows.starts[row] - 1, -1):
            number = unsigned32(numbers[unsigned32(rows.values[unsigned(i)])])
            while number:
                start -= 1
                text[unsigned(start)] = _ZERO + number % unsigned32(10)
                number //= unsigned32(10)
            if i > rows.starts[row]:
                start -= 1
                text[unsigned(start)] = _SPACE
    return start
