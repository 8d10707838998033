"""`frequent` beside pyfim and mlxtend, from lists of integers in memory to a result.

Our time includes making the columns of items and counts; pyfim's result is a list of tuples.
To run only a part, name data sets, kinds, `mlxtend` or `memory` as arguments.
"""

import gzip
import math
import statistics
import sys
from functools import cache, partial

import fim
from harness import SHARED, best_time, in_new_process, print_header, print_row

import itemsift

# A high and a low threshold for each set and kind.
_SPARSE = dict.fromkeys(["all", "closed", "maximal", "rules"], (0.01, 0.0001))
SUPPORTS = {
    "chess": {"all": (0.8, 0.5), "closed": (0.7, 0.4), "maximal": (0.7, 0.3), "rules": (0.8, 0.6)},
    "mushroom": {
        "all": (0.3, 0.1),
        "closed": (0.2, 0.005),
        "maximal": (0.2, 0.005),
        "rules": (0.3, 0.15),
    },
    "connect": {
        "all": (0.95, 0.8),
        "closed": (0.9, 0.4),
        "maximal": (0.9, 0.15),
        "rules": (0.95, 0.85),
    },
    "retail": _SPARSE,
    "T10I4D100K": _SPARSE,
}
SLOW_FOR_ECLAT = {("chess", "maximal", 0.3), ("connect", "maximal", 0.15)}  # far behind fpgrowth
TARGETS = {"all": "s", "closed": "c", "maximal": "m", "rules": "r"}
CONFIDENCE = 0.8


@cache
def baskets(name):
    with gzip.open(SHARED / "data/benchmark" / f"{name}.dat.gz", "rt") as lines:
        return [list(map(int, line.split())) for line in lines]


def ours(records, kind, support):
    found = itemsift.frequent(records, min_support=support, kind="all" if kind == "rules" else kind)
    if kind == "rules":
        found = found.rules(min_confidence=CONFIDENCE, max_consequent=1)
    names = ["antecedents", "consequents", "confidence"] if kind == "rules" else ["items"]
    for name in *names, "count":
        found.columns[name]
    return found


def pyfim(records, kind, support, miner=fim.fpgrowth):
    options = {"supp": -math.ceil(round(support * len(records), 6)), "report": "a"}
    if kind == "rules":  # mode "o" puts the threshold on the whole rule, as we do
        options |= {"conf": 100 * CONFIDENCE, "mode": "o", "report": "ac", "zmin": 2}
    return miner(records, target=TARGETS[kind], **options)


def against_pyfim(names, kinds):
    print_header("data", "kind", "support", "rows", "itemsift, s", "pyfim, s", "ratio")
    timed, ratios = partial(best_time, patience=0.3), []
    for name in names:
        for kind in kinds:
            for support in SUPPORTS[name][kind]:
                case = baskets(name), kind, support
                rows, own = len(ours(*case)), timed(partial(ours, *case))
                miners = [fim.fpgrowth, fim.eclat][
                    : 1 if (name, kind, support) in SLOW_FOR_ECLAT else 2
                ]
                peer = min(timed(partial(pyfim, *case, miner)) for miner in miners)
                ratios.append(peer / own)
                print_row(name, kind, f"{support:g}", rows, own, peer, ratios[-1])
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    print(f"\nGeometric mean {mean:.1f}x, least {least:.1f}x.")


def mlxtend(records, support, miner):
    import pandas as pd
    from mlxtend import frequent_patterns, preprocessing

    encoder = preprocessing.TransactionEncoder()
    frame = pd.DataFrame(encoder.fit_transform(records))
    return getattr(frequent_patterns, miner)(frame, min_support=support)


def against_mlxtend():
    print_header("data", "support", "rows", "itemsift, s", "mlxtend, s", "ratio", "with to_mlxtend")
    for name, support, miners in [
        ("chess", 0.75, ["apriori", "fpgrowth"]),
        ("mushroom", 0.2, ["apriori", "fpgrowth"]),
        (
            "T10I4D100K",
            0.005,
            ["fpgrowth"],
        ),  # its apriori needs more memory than most machines have
    ]:
        mine, theirs = partial(ours, baskets(name), "all", support), partial(mlxtend, baskets(name))
        theirs(1, "fpgrowth")
        own, framed = best_time(mine), best_time(lambda mine=mine: mine().to_mlxtend())
        peer = min(best_time(partial(theirs, support, miner), runs=1) for miner in miners)
        print_row(name, f"{support:g}", len(mine()), own, peer, peer / own, peer / framed)


def n_rows(miner, name, kind, support):
    return len(miner(baskets(name), kind, support))


def peak_memory():
    print_header("data", "kind", "support", "rows", "itemsift, GiB", "pyfim, GiB")
    for case in ("chess", "all", 0.5), ("chess", "closed", 0.4), ("T10I4D100K", "all", 0.00005):
        (rows, own), (_, peer) = (in_new_process(n_rows, miner, *case) for miner in (ours, pyfim))
        print_row(*case[:2], f"{case[2]:g}", rows, own, peer)


if __name__ == "__main__":
    asked = sys.argv[1:]
    if not {"memory", "mlxtend"} & {*asked}:
        against_pyfim(*([x for x in known if x in asked] or known for known in (SUPPORTS, TARGETS)))
    if not asked or "mlxtend" in asked:
        against_mlxtend()
    if not asked or "memory" in asked:
        peak_memory()
