"""Section 8.5: what the bounds save, and how time grows. All times are CPU time on one thread."""

import time
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from harness import SHARED, print_header, print_row
from studies import plots

import itemsift
from itemsift import synthetic

FIMI_SETS = ["chess", "connect", "mushroom", "retail", "T10I4D100K"]
MEASURES = ["leverage", "lift"]
BASE_K = 50
MODELS = {
    "independent": synthetic.independent,
    "planted": synthetic.planted,
    "Bayes net": synthetic.bayes_net,
}


class Cost(NamedTuple):
    """Seconds, or a ratio of them. If a limit stopped the search, it is a lower bound."""

    value: float
    stopped: bool

    def over(self, base):
        if base.stopped:
            raise SystemExit("The search to compare with did not finish: raise --cpu-seconds.")
        return Cost(self.value / base.value, self.stopped)

    def __str__(self):
        return f"{'> ' if self.stopped else ''}{float(f'{self.value:.2g}'):,g}"


def bounds(settings):
    """Time without each bound, as a multiple of the time with both (Figure 1)"""
    panels = {f"By {measure}": {} for measure in MEASURES}
    for name, data in fimi_sets():
        for measure, rows in zip(MEASURES, panels.values(), strict=True):
            base = cost(data, settings, k=BASE_K, measure=measure)
            rows[name] = [
                cost(data, settings, k=BASE_K, measure=measure, **{bound: False}).over(base)
                for bound in ("value_bound", "fisher_bound")
            ]
    columns = ["No value bound", "No Fisher bound"]
    print_tables(panels, columns)
    if settings.plots:
        plots.bars(settings.plots / "bounds.png", panels, columns, "Time ÷ time with both bounds")


def k(settings):
    """Time as k grows, as a multiple of the time for k = 50 (Figures 2 and 3)"""
    ks = [BASE_K * 2**step for step in range(5)]
    panels = {f"By {measure}": {} for measure in MEASURES}
    for name, data in fimi_sets():
        for measure, rows in zip(MEASURES, panels.values(), strict=True):
            costs = [cost(data, settings, k=k, measure=measure) for k in ks]
            rows[name] = [each.over(costs[0]) for each in costs]
    print_tables(panels, ks)
    if settings.plots:
        plots.lines(settings.plots / "k.png", panels, ks, "k", "Time ÷ time for k = 50")


def records(settings):
    """Seconds for the top 100 as the records grow (Figure 4)"""
    sizes = settings.records
    rows = {name: [cost(make(n), settings) for n in sizes] for name, make in MODELS.items()}
    panels = {"Top 100 by leverage": rows}
    print_tables(panels, sizes)
    if settings.plots:
        plots.lines(settings.plots / "records.png", panels, sizes, "Records", "CPU seconds")


def cost(data, settings, **options):
    """The least of up to 7 runs: as many as start within a second."""
    load_kernels()
    runs = []
    while len(runs) < 7 and sum(run.value for run in runs) < 1:
        runs.append(one_run(data, settings.cpu_seconds, options))
    return min(runs)


def one_run(data, limit, options):
    def stop_at_limit(_):  # `time_limit` is wall time, which depends on the machine's other work
        if time.process_time() - started > limit:
            stops.append(limit)
            raise KeyboardInterrupt

    data = replace(data)  # without the bitmaps that an earlier run packed
    stops, started = [], time.process_time()
    found = itemsift.mine(
        data, adjust=False, threads=1, memory_limit="2GB", progress=stop_at_limit, **options
    )
    if found.run.stopped_by == "interrupt" and not stops:
        raise KeyboardInterrupt  # the user's own
    return Cost(time.process_time() - started, not found.complete)


def fimi_sets():
    for name in FIMI_SETS:
        yield name, itemsift.read(SHARED / "data/benchmark" / f"{name}.dat.gz")


def print_tables(panels, columns):
    for title, rows in panels.items():
        print_header(title, *columns)
        for name, costs in rows.items():
            print_row(name, *costs)


@cache
def load_kernels():
    itemsift.mine(synthetic.quest(5000), k=1000, adjust=False)
