"""Bounds on counts and confidences, from the bands alone.

The *deficit* of an itemset is the number of records that lack it. A record that lacks none of an
itemset's pieces holds the itemset, so its count is at least all the records less the deficits.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.miners.ranges.answers import Bounds
from itemsift.miners.ranges.band import Band
from itemsift.text import braces, plural


class Inference:
    def __init__(self, data: Dataset, bands: Sequence[Band]) -> None:
        """The `bands` hold every item between them."""
        self._data, self._bands = data, bands
        self._places = np.empty((data.n_items, 2), np.int32)  # by code: band, position in it
        for number, band in enumerate(bands):
            self._places[band.codes, 0] = number
            self._places[band.codes, 1] = np.arange(len(band.codes))

    def count(self, codes: Ints) -> Bounds:
        n, items, parts = self._data.n_records, self._data.itemset(codes), list(self._parts(codes))
        pieces = [piece for band, part in parts for piece in self._pieces(band, part)]
        if len(pieces) < 2:
            count = pieces[0][1] if pieces else n
            return Bounds.of(count, count, True, ["It was counted."], items=items)
        low = max(n - sum(n - count for _, count in pieces), 0)
        lacking = ", ".join(f"{n - count:,} lack {name}" for name, count in pieces)
        ceilings = [(count, f"that is the count of {name}") for name, count in pieces]
        ceilings += (ceiling for band, part in parts for ceiling in self._ceilings(band, part))
        high, reason = min(ceilings, key=lambda ceiling: ceiling[0])
        derivation = [
            f"At least {low:,}: of {plural(n, 'record')}, {lacking}.",
            f"At most {high:,}: {reason}.",
        ]
        return Bounds.of(low, high, False, derivation, items=items)

    def confidence(self, antecedent: Ints, consequent: Ints) -> Bounds:
        both = np.union1d(antecedent, consequent)
        if not len(consequent) or len(both) < len(antecedent) + len(consequent):
            raise InputError("A rule needs a consequent, with no item that is in the antecedent.")
        x, y, xy = self.count(antecedent), self.count(consequent), self.count(both)
        derivation = [str(bounds).partition("\n")[0] for bounds in (x, y, xy)]
        lacking = self._data.n_records - y.low
        low, high = xy.low / max(x.high, 1), min(xy.high / x.low, 1.0) if x.low else 1.0
        if not x.high:
            derivation.append("No record holds the antecedent, so the confidence is undefined.")
        elif x.low and (x.low - lacking) / x.low > low:
            low = (x.low - lacking) / x.low
            derivation.append(
                f"At least 1 - {lacking:,} / {x.low:,}: no more records lack the consequent."
            )
        else:
            derivation.append(f"At least {xy.low:,} / {x.high:,}.")
        if high < 1:
            derivation.append(f"At most {xy.high:,} / {x.low:,}.")
        sides = {"antecedent": x.subject["items"], "consequent": y.subject["items"]}
        return Bounds.of(low, high, x.verified and xy.verified, derivation, **sides)

    def _name(self, band: Band, part: Sequence[int]) -> str:
        return braces(self._data.itemset(band.codes[list(part)]))

    def _parts(self, codes: Ints) -> Iterator[tuple[Band, list[int]]]:
        for number, places in groupby(sorted(self._places[codes].tolist()), lambda place: place[0]):
            yield self._bands[number], [position for _, position in places]

    def _pieces(self, band: Band, part: list[int]) -> list[tuple[str, int]]:
        """The part with its count or, if that is not known, each of its items."""
        if (count := band.count(part)) is not None:
            return [(self._name(band, part), count)]
        return [(self._name(band, [item]), int(band.counts[item])) for item in part]

    def _ceilings(self, band: Band, part: list[int]) -> Iterator[tuple[int, str]]:
        for subset in band.searched_subsets(part):
            name, count = self._name(band, subset), band.count(subset)
            if count is None:
                yield band.min_count - 1, f"{name} did not reach the lower edge of band {band}"
            else:
                yield count, f"that is the count of {name}"
