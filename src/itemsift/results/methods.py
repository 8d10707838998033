"""A paragraph for a paper's methods section. A verb's own sentences are its `Run.procedure`."""

from typing import Any

from itemsift.data.dataset import Dataset
from itemsift.design.wording import alike_in, left_out
from itemsift.results.columnar import Columnar
from itemsift.text import joined, plural, printable
from itemsift.version import __version__

WEBB_AND_VREEKEN = (
    'Webb and Vreeken, "Efficient Discovery of the Most Interesting Associations", ACM '
    "Transactions on Knowledge Discovery from Data 8(3), 2014"
)


def version() -> str:
    return f"itemsift {__version__}"


def methods(table: Columnar[Any]) -> str:
    data, run = table.data, table.run
    source = f" from {data.name}" if data.name else ""
    sentences = [
        f"We analysed {plural(data.n_records, 'record')} with {plural(data.n_items, 'item')}"
        f"{source}, using {version()}.",
        *data.warnings,
        *(run.procedure or [run.method]),
        run.partial_mark,
    ]
    ended = (f"{sentence.strip().removesuffix('.')}." for sentence in sentences if sentence)
    return printable(" ".join(ended))


def how_tested(data: Dataset) -> list[str]:
    """For whatever is tested by `make_test(data)`: on which records, and how."""
    design, sentences = data.design, []
    if left := left_out(data):
        sentences.append(f"The tests left out {left}.")
    if data.has_unknowns:
        sentences.append("Each test used the records in which all of its variables were known.")
    if shared := alike_in(data):
        ranges = {one.name: one.n_ranges for one in design.covariates if one.n_ranges}
        named = [f"{x} (in {plural(ranges[x], 'range')})" if x in ranges else x for x in shared]
        sentences.append(
            "We used a one-sided exact conditional test, the exact form of the "
            f"Cochran-Mantel-Haenszel test, within {_strata(len(data.strata_found.sizes))} of "
            f"{joined(named)}."
        )
    else:
        sentences.append("We used Fisher's exact test, one-sided.")
    return sentences + sampling_sentences(data)


def sampling_sentences(data: Dataset) -> list[str]:
    design = data.design
    if not design.is_sampled:
        return []
    n = data.backend.clusters_by_design_stratum
    parts = [f"the sampling weights ({design.weight.name})"] if design.weight else []
    if design.cluster:
        parts.append(f"{plural(int(n.sum()), 'cluster')} ({design.cluster})")
    if design.design_strata:
        parts.append(f"{_strata(len(n), 'design ')} ({design.design_strata.name})")
    sentences = [
        f"To allow for {joined(parts)}, its normal score was scaled down by the design effect, "
        "from an ultimate-cluster estimate of the variance, and referred to Student's t with up to "
        f"{plural(int(n.sum()) - len(n), 'degree')} of freedom."
    ]
    return sentences + ["Counts are unweighted; the other measures are weighted."] * bool(
        design.weight
    )


def _strata(n: int, kind: str = "") -> str:
    return f"{n:,} {kind}strat{'a' if n > 1 else 'um'}"


def interval_sentence(data: Dataset) -> str:
    """For ratios from two-by-two tables."""
    kind = "Mantel-Haenszel odds ratios" if alike_in(data) else "Odds ratios"
    if data.design.is_survey:
        return f"{kind} have design-based 95% confidence intervals, by Taylor linearisation."
    widened = ", widened by the design effect" * data.design.is_sampled
    return (
        f"{kind} have 95% confidence intervals from the Robins-Breslow-Greenland variance{widened}."
    )
