"""The map of the best itemsets: a box for each item, and a line where two share an itemset."""

import re
import textwrap
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from itemsift.arrays import Floats
from itemsift.report.layout import arrange
from itemsift.text import printable, width

MOST_ITEMSETS = 100
_MOST_ITEMS = 250
_LINE_LENGTH = 18
_LINE_HEIGHT, _PADDING, _MARGIN = 14, 8, 6


@dataclass
class Box:
    name: str
    label: list[str]  # the name in lines, cut short if need be
    x: float
    y: float
    width: float
    height: float
    group: int


@dataclass
class Link:
    ends: tuple[int, int]
    thickness: float  # follows the measure of the best itemset that holds both


@dataclass
class Network:
    n_itemsets: int
    nodes: list[Box]
    links: list[Link]
    width: float
    height: float


def network(itemsets: Sequence[Sequence[Hashable]], values: Floats) -> Network:
    """The network of the itemsets, best first, or of as many as leave it few enough items."""
    numbers, best = dict[Hashable, int](), dict[tuple[int, int], float]()
    values, n_drawn = np.nan_to_num(values).clip(0), 0
    for items, value in zip(itemsets, values / (values.max(initial=0) or 1), strict=True):
        if len(numbers) >= _MOST_ITEMS:
            break
        members = sorted(numbers.setdefault(item, len(numbers)) for item in items)
        for ends in combinations(members, 2):
            best.setdefault(ends, round(0.8 + 3.5 * value, 1))
        n_drawn += 1
    if not numbers:
        return Network(0, [], [], 1, 1)
    names = list(map(str, numbers))
    labels = list(map(_label_lines, names))
    sizes = np.array(list(map(_box_size, labels)))
    centres, groups = arrange(sizes, np.array(list(best)))
    centres = centres.round(1) + _MARGIN
    boxes = zip(names, labels, *centres.T.tolist(), *sizes.T.tolist(), groups.tolist(), strict=True)
    nodes, links = [Box(*box) for box in boxes], [Link(*link) for link in best.items()]
    return Network(n_drawn, nodes, links, *((centres + sizes / 2).max(0) + _MARGIN).tolist())


def _label_lines(name: str) -> list[str]:
    """The name in up to three lines. It loses its middle, since a table's value is at its end."""
    column, sign, value = printable(name).rpartition("=")
    lines = textwrap.wrap(column + sign, _LINE_LENGTH) or [""]
    if len(lines[-1] + value) <= _LINE_LENGTH + 2:
        lines[-1] += value
    else:
        lines = [*filter(None, lines), *textwrap.wrap(value, _LINE_LENGTH)] or [""]
    return lines if len(lines) <= 3 else [lines[0], f"{lines[1]}…", lines[-1]]


def _box_size(lines: list[str]) -> tuple[float, float]:
    """Enough room for 12-pixel text, in which capitals, `m` and `w` are the wide letters."""
    longest = max(6.2 * width(line) + 2.4 * len(re.findall("[A-Zmw]", line)) for line in lines)
    return round(longest) + 2.0 * _PADDING, len(lines) * _LINE_HEIGHT + _PADDING + 2
