"""Section 8.1: generated data, where the right answer is known."""

from itertools import combinations
from statistics import median

from harness import print_header, print_row

import itemsift
from itemsift import synthetic

TABLE_I = {  # exact, intersection, subset, union subset, unrelated
    1000: (4, 1, 112, 0, 0),
    10_000: (7, 0, 109, 70, 0),
    100_000: (9, 1, 62, 678, 0),
    1_000_000: (11, 0, 27, 934, 0),
}


def independent(settings):
    """Independent items (section 8.1.1)"""
    print_header("Records", "Productive itemsets", "Search")
    for n_records in settings.records:
        found = search(synthetic.independent(n_records), settings)
        print_row(n_records, len(found) + len(found.rejected), extent(found))
    models = [synthetic.independent(1000, seed=seed) for seed in range(settings.seeds)]
    fooled = sum(bool(itemsift.mine(data, adjust=False)) for data in models)
    print(f"\nOf {len(models)} data sets of 1,000 records, {fooled} gave any finding.")


def planted(settings):
    """Planted itemsets (Table I)"""
    classes = "Exact", "Intersection", "Subset", "Union subset", "Unrelated"
    print_header("Records", "Source", "Found", *classes, "Search")
    for n_records in settings.records:
        data = synthetic.planted(n_records)
        found = search(data, settings, k=None if n_records < 1_000_000 else 10_000)
        counts = synthetic.recovery(found, data.truth.itemsets).values()
        print_row(n_records, "itemsift", len(found), *counts, extent(found))
        if published := TABLE_I.get(n_records):
            print_row("", "paper", sum(published), *published, "")

    models = [synthetic.planted(1000, seed=seed) for seed in range(settings.seeds)]
    tallies = [
        synthetic.recovery(itemsift.mine(d, k=None, adjust=False), d.truth.itemsets) for d in models
    ]
    exact = sorted(tally["exact"] for tally in tallies)
    fooled = sum(tally["unrelated"] > 0 for tally in tallies)
    print(f"\nOf {len(models)} data sets of 1,000 records, {fooled} gave an unrelated itemset.")
    print(f"They gave {exact[0]} to {exact[-1]} exact matches, with median {median(exact):g}.")


def bayes(settings):
    """A Bayes net (section 8.1.3)"""
    print_header(
        "Records",
        "Top 100",
        "Self-sufficient",
        "Joined by edges",
        "Common cause",
        "Neither",
        "Search",
    )
    for n_records in settings.records:
        data = synthetic.bayes_net(n_records)
        found = search(data, settings)
        links = [link(row.items, data.truth.network) for row in found]
        counts = map(links.count, ["edges", "cause", None])
        print_row(n_records, len(found) + len(found.rejected), len(found), *counts, extent(found))


def link(items, network):
    """What ties the items together: "edges" among themselves, shared ancestors, or nothing."""
    if connected(items, lambda a, b: a in network[b].parents or b in network[a].parents):
        return "edges"
    if connected(items, lambda a, b: lineage(a, network) & lineage(b, network)):
        return "cause"
    return None


def lineage(item, network):
    """The item and its ancestors. Two items are independent if their lineages do not meet."""
    line = {item}
    for child in reversed(network):
        if child in line:
            line.update(network[child].parents)
    return line


def connected(items, related):
    groups = {item: {item} for item in items}
    for a, b in combinations(items, 2):
        if related(a, b):
            merged = groups[a] | groups[b]
            groups.update(dict.fromkeys(merged, merged))
    return len(groups[items[0]]) == len(items)


def search(data, settings, **options):
    return itemsift.mine(
        data, adjust=False, time_limit=settings.seconds, memory_limit="10GB", **options
    )


def extent(found):
    if found.complete:
        return "complete"
    return f"partial: exact to size {found.exact_up_to} ({found.run.stopped_by.replace('_', ' ')})"
