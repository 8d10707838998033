"""Rerun the studies of Webb and Vreeken (2014), section 8. Each prints Markdown tables."""

import argparse
import sys
import warnings
from importlib import import_module
from pathlib import Path

import itemsift

STUDIES = {
    "independent": "ground_truth",
    "planted": "ground_truth",
    "bayes": "ground_truth",
    "lottery": "cases",
    "nips": "cases",
    "rules": "cases",
    "bounds": "efficiency",
    "k": "efficiency",
    "records": "efficiency",
}


def main():
    parser = argparse.ArgumentParser(prog="python benchmarks/studies", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(STUDIES)}")
    parser.add_argument(
        "--records",
        type=int,
        nargs="+",
        default=[1000, 10_000, 100_000, 1_000_000],
        help="the sizes of generated data",
    )
    parser.add_argument(
        "--seconds", type=float, default=600, help="the limit on each search of generated data"
    )
    parser.add_argument(
        "--cpu-seconds", type=float, default=10, help="the limit on each search that is timed"
    )
    parser.add_argument("--seeds", type=int, default=200, help="how many small models to try")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="where to draw the figures")
    settings = parser.parse_args()
    if unknown := [name for name in settings.names if name not in STUDIES]:
        parser.error(f"there is no study {unknown[0]!r}; choose from {', '.join(STUDIES)}")

    sys.path[0] = str(Path(__file__).parents[1])  # for `harness`, and for this package by name
    warnings.simplefilter("ignore", itemsift.PartialResultWarning)  # the tables mark every stop
    for name in settings.names or STUDIES:
        study = getattr(import_module(f"studies.{STUDIES[name]}"), name)
        print(f"\n## {study.__doc__}")
        study(settings)


if __name__ == "__main__":
    main()
