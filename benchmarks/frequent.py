"""`frequent` beside pyfim and mlxtend, and its files beside those of an earlier release.

    python benchmarks/frequent.py [--release SRC] [PART ...]

A part is `pyfim`, `files`, `mlxtend` or `memory`. Data sets and kinds narrow the first.
"""

import argparse
import filecmp
import gzip
import math
import os
import statistics
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import fim
from harness import SHARED, best_time, in_new_process, print_header, print_row, unpacked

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
WAYS = {
    "two threads, codes": (2, False),
    "one thread, codes": (1, False),
    "one thread, tuples": (1, True),
}
WRITING = """
import os, sys, time, itemsift

found, path = itemsift.frequent(sys.argv[1], min_support=float(sys.argv[2])), sys.argv[3]
found[:5000].save(path)
times = []
while len(times) < 5 and sum(times) < 1.5:
    os.remove(path)
    started = time.perf_counter()
    found.save(path)
    times.append(time.perf_counter() - started)
print(min(times))
"""


@cache
def baskets(name):
    with gzip.open(SHARED / "data/benchmark" / f"{name}.dat.gz", "rt") as lines:
        return [list(map(int, line.split())) for line in lines]


def ours(records, kind, support, threads=2, tuples=False):
    """From lists to the columns that pyfim reports, with items as codes or as tuples."""
    mined = "all" if kind == "rules" else kind
    found = itemsift.frequent(records, min_support=support, kind=mined, threads=threads)
    if kind == "rules":
        found = found.rules(min_confidence=CONFIDENCE, max_consequent=1, threads=threads)
    names = ["antecedents", "consequents", "confidence"] if kind == "rules" else ["items"]
    for name in *names, "count":
        (found if tuples else found.columns)[name]
    return found


def pyfim(records, kind, support, miner=fim.fpgrowth):
    options = {"supp": -math.ceil(round(support * len(records), 6)), "report": "a"}
    if kind == "rules":  # mode "o" puts the threshold on the whole rule, as we do
        options |= {"conf": 100 * CONFIDENCE, "mode": "o", "report": "ac", "zmin": 2}
    return miner(records, target=TARGETS[kind], **options)


def against_pyfim(names, kinds):
    """pyfim has one thread and returns tuples, so the last way is the one that is like for like."""
    print_header("data", "kind", "support", "rows", "pyfim, s", *WAYS)
    timed, ratios = partial(best_time, runs=15, patience=0.2), []
    for name in names:
        for kind in kinds:
            for support in SUPPORTS[name][kind]:
                case = baskets(name), kind, support
                rows = len(ours(*case, tuples=True))
                miners = [fim.fpgrowth] + [fim.eclat] * (
                    (name, kind, support) not in SLOW_FOR_ECLAT
                )
                peer = min(timed(partial(pyfim, *case, miner)) for miner in miners)
                ratios.append([peer / timed(partial(ours, *case, *way)) for way in WAYS.values()])
                print_row(name, kind, f"{support:g}", rows, peer, *ratios[-1])
    print_header("times the speed of pyfim", "geometric mean", "least", "cases slower")
    for way, column in zip(WAYS, zip(*ratios, strict=True), strict=True):
        print_row(way, statistics.geometric_mean(column), min(column), sum(x < 1 for x in column))


def file_times(source, data, support, output):
    """Seconds for writing a finished result, and for the whole command, with this source."""

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(source)}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, env=environment, check=True, capture_output=True).stdout

    writing = float(python("-c", WRITING, data, support, output))  # this also compiles
    command = "-m", "itemsift", "frequent", data, "--min-support", support, "-o", output
    return writing, best_time(partial(python, *command), runs=3)


def files(release):
    names = "writing, s", "command, s"
    against = ["the release's writing, s", "ratio", "its command, s", "ratio", "same bytes"]
    print_header("data", "support", "format", "MB", *names, *against * bool(release))
    with tempfile.TemporaryDirectory() as folder:
        for name, support in ("chess", 0.5), ("mushroom", 0.1), ("T10I4D100K", 0.0001):
            for extension in "csv", "txt":
                data, path = unpacked(name, folder), Path(folder, f"new.{extension}")
                own = file_times(Path(itemsift.__file__).parents[1], data, support, path)
                cells = [name, f"{support:g}", extension, path.stat().st_size / 1e6, *own]
                if release:
                    old = file_times(release, data, support, old_path := path.with_stem("old"))
                    cells += old[0], old[0] / own[0], old[1], old[1] / own[1]
                    cells.append("yes" if filecmp.cmp(path, old_path, shallow=False) else "NO")
                print_row(*cells)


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--release", type=Path, help="the src folder of an earlier release")
    args = parser.parse_args()
    names, kinds = ([x for x in known if x in args.parts] for known in (SUPPORTS, TARGETS))
    parts = {
        "pyfim": partial(against_pyfim, names or SUPPORTS, kinds or TARGETS),
        "files": partial(files, args.release),
        "mlxtend": against_mlxtend,
        "memory": peak_memory,
    }
    if unknown := set(args.parts) - {*parts, *names, *kinds}:
        parser.error(f"unknown: {', '.join(unknown)}")
    for name, run in parts.items():
        if not args.parts or name in args.parts or (name == "pyfim" and (names or kinds)):
            run()


if __name__ == "__main__":
    main()
