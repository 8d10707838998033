"""The options that bound a search, which every mining command shares."""

from argparse import ArgumentParser, Namespace
from typing import Any


def add_limit_arguments(
    parser: ArgumentParser, partial: str = "the exact result for the sizes that were finished"
) -> None:
    group = parser.add_argument_group("limits", f"A limit or Ctrl-C gives {partial}.")
    group.add_argument("--time-limit", type=float, metavar="SECONDS", help="default: none")
    group.add_argument(
        "--memory-limit",
        type=lambda size: int(size) if size.isdecimal() else size,
        metavar="SIZE",
        help="such as 2GB (default: a safe share of the available memory)",
    )
    group.add_argument("--threads", type=int, metavar="N", help="default: every core")
    group.add_argument(
        "--no-progress",
        dest="progress",
        action="store_false",
        default=None,
        help="show no progress bar, even in a terminal",
    )


def limit_options(args: Namespace) -> dict[str, Any]:
    names = "time_limit", "memory_limit", "threads", "progress"
    return {name: getattr(args, name) for name in names}
