"""`frequent` beside pyfim and mlxtend, and its files beside LCM's and an earlier release's.

    python benchmarks/frequent.py [--release SRC] [--lcm PROGRAM] [PART ...]

A part is `pyfim`, `files`, `lcm`, `mlxtend` or `memory`. Data sets and kinds narrow the first.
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
from itertools import product
from pathlib import Path

import fim
from harness import (
    SHARED,
    best_time,
    best_times,
    in_new_process,
    least_in_turns,
    one_core,
    print_header,
    print_row,
    unpacked,
)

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
FILES = [  # writing was profiled on the first five
    ("chess", "all", 0.5),
    ("mushroom", "all", 0.1),
    ("T10I4D100K", "all", 0.0001),
    ("retail", "all", 0.00005),
    ("groceries.csv", "all", 0.0003),
    ("connect", "all", 0.8),
    ("chess", "closed", 0.45),
    ("vote.arff", "all", 0.03),
]
LCM_MODES = {"all": "Ff", "closed": "Cf"}
SOURCE = Path(itemsift.__file__).parents[1]
WRITING = """
import os, sys, time, itemsift

_, data, kind, support, path = sys.argv
found = itemsift.frequent(data, kind=kind, min_support=float(support))
found[:5000].save(path)
times = []
while len(times) < 15 and sum(times) < 1.5:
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
    ratios = []
    for name in names:
        for kind in kinds:
            for support in SUPPORTS[name][kind]:
                case = baskets(name), kind, support
                rows = len(ours(*case, tuples=True))
                miners = [fim.fpgrowth] + [fim.eclat] * (
                    (name, kind, support) not in SLOW_FOR_ECLAT
                )
                works = [partial(ours, *case, *way) for way in WAYS.values()]
                works += [partial(pyfim, *case, miner) for miner in miners]
                times = best_times(*works, runs=15, patience=3)
                peer = min(times[len(WAYS) :])
                ratios.append([peer / seconds for seconds in times[: len(WAYS)]])
                print_row(name, kind, f"{support:g}", rows, peer, *ratios[-1])
    print_header("times the speed of pyfim", "geometric mean", "least", "cases slower")
    for way, column in zip(WAYS, zip(*ratios, strict=True), strict=True):
        print_row(way, statistics.geometric_mean(column), min(column), sum(x < 1 for x in column))


def python(source, *arguments):
    environment = os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, capture_output=True).stdout


def command_time(source, data, kind, support, output):
    options = "--kind", kind, "--min-support", support, "-o", output
    return best_time(partial(python, source, "-m", "itemsift", "frequent", data, *options), runs=3)


def writing_time(source, data, kind, support, output):
    """Seconds for writing a finished result, with this source."""
    return float(python(source, "-c", WRITING, data, kind, support, output))


def file_cases(folder):
    for name, kind, support in FILES:
        path = SHARED / "data/wild" / name if "." in name else unpacked(name, folder)
        yield (name, kind, f"{support:g}"), (path, kind, support)


def files(release):
    names = "writing, s", "command, s"
    against = ["the release's writing, s", "ratio", "its command, s", "ratio", "same bytes"]
    print_header("data", "kind", "support", "format", "MB", *names, *against * bool(release))
    with tempfile.TemporaryDirectory() as folder:
        for (title, case), extension in product(file_cases(folder), ["csv", "txt"]):
            path, old_path = (Path(folder, f"{stem}.{extension}") for stem in ("new", "old"))
            versions = [(SOURCE, *case, path)] + [(release, *case, old_path)] * bool(release)
            writing = least_in_turns(*(partial(writing_time, *x) for x in versions), runs=3)
            command = [command_time(*version) for version in versions]
            cells = [*title, extension, path.stat().st_size / 1e6, writing[0], command[0]]
            if release:
                cells += writing[1], writing[1] / writing[0], command[1], command[1] / command[0]
                cells.append("yes" if filecmp.cmp(path, old_path, shallow=False) else "NO")
            print_row(*cells)


def against_lcm(program):
    """From file to file on one core. LCM's lines have no quotes, commas or support."""
    if not program:
        return
    sizes, own = ["LCM, MB", "CSV, MB"], ["warm, s", "ratio", "command, s", "ratio"]
    print_header("data", "kind", "support", "rows", *sizes, "LCM, s", *own)
    with tempfile.TemporaryDirectory() as folder, one_core():
        theirs, path = Path(folder, "lcm.txt"), Path(folder, "found.csv")
        for title, (data, kind, support) in file_cases(folder):
            if data.suffix != ".dat":  # LCM reads only numbers
                continue
            records = itemsift.read(data, layout="baskets").n_records
            least = math.ceil(round(support * records, 6))

            def lcm(command=(program, LCM_MODES[kind], data, str(least), theirs)):
                subprocess.run(command, check=True, capture_output=True)

            def warm(data=data, kind=kind, support=support):
                itemsift.frequent(data, layout="baskets", kind=kind, min_support=support).save(path)

            peer = best_time(lcm, before=partial(theirs.unlink, missing_ok=True))
            warm()
            seconds = best_time(warm, before=path.unlink)
            whole = command_time(SOURCE, data, kind, support, path)
            with theirs.open() as their_lines, path.open() as lines:
                rows = sum(1 for _ in lines) - 1
                assert rows == sum(not line.startswith(" (") for line in their_lines), title
            megabytes = (file.stat().st_size / 1e6 for file in (theirs, path))
            print_row(*title, rows, *megabytes, peer, seconds, peer / seconds, whole, peer / whole)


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
    parser.add_argument("--lcm", type=Path, help="Uno's LCM 5.3, built")
    args = parser.parse_args()
    names, kinds = ([x for x in known if x in args.parts] for known in (SUPPORTS, TARGETS))
    parts = {
        "pyfim": partial(against_pyfim, names or SUPPORTS, kinds or TARGETS),
        "files": partial(files, args.release),
        "lcm": partial(against_lcm, args.lcm),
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
