"""The options that bound a search, which every mining command shares."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

lazy from itemsift.runtime.budget import Budget

LIMITS = "time_limit", "memory_limit", "threads", "progress"


def add_limit_arguments(
    parser: ArgumentParser, partial: str = "the exact result for the sizes that were finished"
) -> None:
    group = parser.add_argument_group("limits", f"A limit or Ctrl-C gives {partial}.")
    group.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="for the whole run (default: none)"
    )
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


def command_budget(args: Namespace) -> Budget:
    """The limits that a command's steps share. Its clock starts with the first of them."""
    if "budget" not in args:
        seconds, memory = (getattr(args, name, None) for name in ("time_limit", "memory_limit"))
        args.budget = Budget(seconds, memory, progress=False)
    budget: Budget = args.budget
    return budget


def limit_options(args: Namespace) -> dict[str, Any]:
    """For a search that starts now."""
    options = {name: getattr(args, name) for name in LIMITS}
    return options | {"time_limit": command_budget(args).time_left()}
