"""The `itemsift` command.

Each name in `COMMANDS` is a module here with `add_arguments(parser)` and `run(args)`, which returns
the exit status. Its docstring is its help. It imports NumPy and the miners only inside `run`, so
that `--help` is instant.
"""

import gc
import os
import re
import sys
import warnings
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

import itemsift
from itemsift.cli.options.output import discard_unwritten
from itemsift.cli.status import Status
from itemsift.errors import InputError, LimitError, PartialResultWarning
from itemsift.runtime.memory import spare_address_space
from itemsift.text import note

COMMANDS = [
    "mine",
    "explain",
    "validate",
    "drivers",
    "rules",
    "recommend",
    "substitutes",
    "compare",
    "frequent",
    "ranges",
    "summarize",
    "sniff",
    "generate",
    "explore",
    "demo",
]
_HEADER_FLAGS = {"--header=true": "--header", "--header=false": "--no-header"}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.rstrip('.')}. See `{self.prog} --help`.")


def build_parser(names: Sequence[str] = COMMANDS) -> ArgumentParser:
    parser = _Parser(
        prog="itemsift",
        description="Find which things really go together in your data.",
        epilog="Start with `itemsift demo`. `itemsift COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"itemsift {itemsift.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in names:
        module = import_module(f"itemsift.cli.{name}")
        description = module.__doc__ or ""
        command = commands.add_parser(
            name,
            help=description.partition("\n")[0].replace("%", "%%"),
            description=description,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.add_arguments(command)
        _put_first(command, description)
        command.set_defaults(run=module.run)
    return parser


def _put_first(command: ArgumentParser, description: str) -> None:
    """Lists the options that a command's examples use ahead of the rest, and `--help` last."""
    used = re.findall(r"(?<= )--?[\w-]+", description.partition("\nexample")[2])
    options = dict.fromkeys(map(command._option_string_actions.get, used))
    arguments, other, *groups = command._action_groups
    first = command.add_argument_group("main options")
    first._group_actions = [option for option in options if option]
    for group in other, *groups:
        group._group_actions = [option for option in group._group_actions if option not in options]
    other.title = "other options"
    command._action_groups = [arguments, first, *groups, other]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without arguments, it is the process's own."""
    if arguments is not None:
        return _run(arguments)
    # Numba's imports make a million lasting objects, which the collector need not keep visiting.
    gc.set_threshold(200_000)
    spare_address_space()
    with _sound_streams():
        status = _run(sys.argv[1:] or ["--help"])
    gc.freeze()
    return status


@contextmanager
def _sound_streams() -> Iterator[None]:
    """Standard streams that are closed or broken must not get at a file, or at the exit status."""
    while (spare := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass  # or else the next file to be opened would stand in for that stream
    os.close(spare)
    try:
        yield
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except OSError:
                discard_unwritten(stream)


def _parsed(arguments: Sequence[str]) -> Namespace:
    """Also takes two forms that argparse does not: `--header false`, and `--id order FILE`."""
    named = [name for name in arguments[:1] if name in COMMANDS]  # the others would take 10 ms
    parser, words = build_parser(named or COMMANDS), list[str]()
    for word in arguments:
        if words and (flag := _HEADER_FLAGS.get(f"{words[-1]}={word}".lower())):
            words[-1] = flag
        else:
            words.append(_HEADER_FLAGS.get(word.lower(), word))
    try:
        return parser.parse_args(words)
    except InputError as error:
        swallowed = [
            place
            for place, word in enumerate(words[2:], 2)
            if not words[place - 1].startswith("-") and (word == "-" or os.path.isfile(word))
        ]
        if "required: FILE" not in str(error) or len(swallowed) != 1:
            raise
        words.insert(1, words.pop(swallowed[0]))
        return parser.parse_args(words)


def _run(arguments: Sequence[str]) -> int:
    try:
        args = _parsed(arguments)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PartialResultWarning)  # the output carries the mark
            warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
            return int(args.run(args))
    except InputError as error:
        note(f"itemsift: {error}")
        return Status.LIMITED if isinstance(error, LimitError) else Status.BAD_INPUT
    except MemoryError:
        note("itemsift: Ran out of memory before there was a result.")
        return Status.LIMITED
    except KeyboardInterrupt:
        note("itemsift: Stopped by Ctrl-C.")
        return Status.INTERRUPTED
    except OSError as error:
        note(f"itemsift: {error}")
        return Status.BAD_INPUT
