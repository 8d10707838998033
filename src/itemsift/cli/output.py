"""The output options, and the delivery of a result. A command's `run` goes:

output = Output(args)  # refuses a bad destination before any work
return output.deliver(result)
"""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, BinaryIO

from itemsift.cli.status import Status
from itemsift.errors import InputError
from itemsift.results import files, formats
from itemsift.text import note, plural

if TYPE_CHECKING:
    from itemsift.results.table import Table

SENTENCE_FORMATS = ("table", "json")  # for an answer that has no rows
_INPUT_ARGUMENTS = ("file", "hierarchy", "other", "baskets")


def add_output_arguments(
    parser: ArgumentParser, choices: Collection[str] = formats.FORMATS
) -> None:
    group = parser.add_argument_group("output")
    extensions = ", ".join(formats.FORMATS[name] for name in choices)
    group.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help=f"write to this file, in the format of its extension: {extensions}",
    )
    group.add_argument(
        "--format",
        type=lambda name: "table" if name == "text" else name,
        choices=list(choices),
        help="default: table, or what the extension of OUT says",
    )
    parser.set_defaults(formats=choices)


class Output:
    """Where a result goes, and in which format."""

    def __init__(self, args: Namespace) -> None:
        self.path: str | None = None if args.output == "-" else args.output
        self.format: str = args.format or "table"
        if self.path is not None:
            for name in _INPUT_ARGUMENTS:
                _refuse_to_overwrite(getattr(args, name, None), self.path)
            files.check_writable(self.path)
            self.format = formats.choose_format(self.path, args.format)
        elif self.format == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet cannot be shown in a terminal. Name a file with -o.")
        if self.format not in args.formats:
            raise InputError(f"This command writes {' or '.join(args.formats)}, not {self.format}.")

    @property
    def is_printed(self) -> bool:
        return self.path is None and self.format == "table"

    def deliver(self, result: Table[Any]) -> Status:
        """Write the result, tell the user what its format leaves out, and give the exit status."""
        with suppress(BrokenPipeError), self.open() as file:
            result.write(file, self.format)
        remarks = [] if self.is_printed else result.footnotes()
        if self.path is not None:
            remarks.insert(0, f"Wrote {plural(len(result), result.noun)} to {self.path}.")
        if not result.complete and not (self.is_printed and sys.stdout.isatty()):
            remarks.append(result.run.partial_mark)
        for remark in remarks:
            note(remark)
        return Status.after(result.run.stopped_by)

    def deliver_answer(self, answer: Any) -> Status:
        """Write an answer that has no rows: its `str()`, or its `to_dict()` as JSON."""
        from itemsift.results.plain import json_text

        self.print(json_text(answer.to_dict()) if self.format == "json" else str(answer))
        return Status.DONE

    def print(self, text: str) -> None:
        with self.open() as file:
            file.write(f"{text}\n".encode())

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with _standard_output() if self.path is None else files.replacing(self.path) as file:
            yield file


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    with files.explaining_failure("the standard output"):
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except OSError:  # Python would try the same write again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def _refuse_to_overwrite(source: str | None, output: str) -> None:
    if source is None or not os.path.isfile(target := os.path.expanduser(output)):
        return
    try:
        read = os.stat(sys.stdin.fileno() if source == "-" else os.path.expanduser(source))
    except OSError:  # reading will say what is wrong with it
        return
    if os.path.samestat(read, os.stat(target)):
        raise InputError(f"{output} is an input file, and would be lost. Choose another output.")
