"""What every page says of its data, whatever the kind of result."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np

from itemsift.data.dataset import Dataset
from itemsift.design.wording import alike_in, allowance, cluster_noun, sampling
from itemsift.text import joined

_MOST_NAMES = 50_000  # the commonest, among which to look for names that are part of others


def about(data: Dataset, listed: Iterable[object]) -> dict[str, Any]:
    """The parts of a page's content that come from the data. `listed` are the items in its rows."""
    return {
        "source": data.name,
        "made": made(),
        "nRecords": data.n_records,
        "nItems": data.n_items,
        "allowance": allowance(data),
        "otherNames": _parts_of(set(map(str, listed)), data),
    }


def made() -> str:
    today = date.today()
    return f"Made on {today.day} {today:%B %Y}"


def allowed_for(data: Dataset) -> tuple[str, str]:
    """A heading and its sentences, for a reader who has not seen the options."""
    sentences = []
    if shared := alike_in(data):
        sentences.append(f"Records are compared within the same {joined(shared)}.")
    if data.design.cluster:
        sentences.append(f"A {cluster_noun(data)}'s records are not separate evidence.")
    if data.design.weight:
        sentences.append("Shares and lifts are weighted; counts are of records.")
    if data.design.design_strata:
        sentences.append("Chance is judged within the strata that the sample was drawn in.")
    named = shared + sampling(data)
    if not named:
        return "Allowed for chance alone:", "all records are compared alike, each on its own."
    return f"Allowed for {joined(named)}.", " ".join(sentences)


def known_columns(data: Dataset, items: Iterable[Any]) -> list[str]:
    """The columns whose blanks leave a record out of these items' tests and rules."""
    names = []
    if (columns := data.columns) and data.has_unknowns:
        own = dict.fromkeys(columns.of_item[data.encode(items)].tolist())
        names = [
            columns.names[column] for column in own if column >= 0 and columns.n_unknown[column]
        ]
    if data.design.covariates and data.strata_found.sizes.sum() < data.n_records:
        names += [covariate.name for covariate in data.design.covariates]
    return names


def folded(text: str) -> str:
    """Without case, accents or odd spacing, as the page compares names."""
    letters = (c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return " ".join((text if text.isascii() else "".join(letters)).lower().split())


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))


def _parts_of(listed: set[str], data: Dataset) -> list[str]:
    """Items in no row that a search would take for part of a listed name: ham, for hamburger."""
    words = {word for name in listed for word in words_in(name)}
    starts = {word[:length] for word in words for length in range(1, len(word) + 1)}
    names = map(str, data.decode(np.argsort(-data.counts, kind="stable")[:_MOST_NAMES]))
    unlisted = (name for name in names if name not in listed)
    return sorted(name for name in unlisted if (own := words_in(name)) and starts.issuperset(own))
