"""The output options, and the delivery of a result. A command's `run` goes:

output = Output(args)  # refuses a bad destination before any work
return output.deliver(result)
"""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, BinaryIO, TextIO

from itemsift.cli.options.limits import command_budget
from itemsift.cli.status import Status
from itemsift.errors import InputError, LimitError, refusing_surrogates
from itemsift.results import files, formats
from itemsift.text import note, plural
lazy from itemsift.kernels.clock import now
lazy from itemsift.results.plain import json_text
lazy from itemsift.results.table import Table
lazy from itemsift.runtime.budget import Budget

SENTENCE_FORMATS = ("table", "json")  # for an answer that has no rows
_INPUT_ARGUMENTS = (
    "file",
    "hierarchy",
    "labels",
    "across",
    "other",
    "baskets",
    "evaluate",
    "within",
)
_BINARY = {"parquet": "Parquet", "xlsx": "A workbook"}
_TRIAL_ROWS = 1 << 15
_SPARE_SECONDS = 3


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
        type=lambda name: {"text": "table", "md": "markdown"}.get(name, name),
        choices=list(choices),
        help="default: table, or what the extension of OUT says",
    )
    parser.set_defaults(formats=choices)


class Output:
    """Where a result goes, and in which format."""

    def __init__(self, args: Namespace) -> None:
        self._args = args
        self.path: str | None = None if args.output == "-" else args.output
        self.format: str = args.format or "table"
        if self.path is not None:
            for name in _INPUT_ARGUMENTS:
                named = getattr(args, name, None)
                for source in named if isinstance(named, list) else [named]:
                    _refuse_to_overwrite(source, self.path)
            files.check_writable(self.path)
            self.format = formats.choose_format(self.path, args.format)
        elif sys.stdout is None:
            raise InputError("Cannot write the standard output: it is closed. Name a file with -o.")
        elif self.format in _BINARY and sys.stdout.isatty():
            raise InputError(
                f"{_BINARY[self.format]} cannot be shown in a terminal. Name a file with -o."
            )
        if self.format not in args.formats:
            raise InputError(f"This command writes {' or '.join(args.formats)}, not {self.format}.")

    @property
    def is_printed(self) -> bool:
        return self.path is None and self.format == "table"

    def deliver(self, result: Table[Any]) -> Status:
        """Write the result, tell the user what its format leaves out, and give the exit status."""
        result = self._write(result)
        remarks = [] if self.is_printed else result.footnotes()
        if self.path is not None:
            remarks.insert(0, f"Wrote {plural(len(result), result.noun)} to {self.path}.")
        if not result.complete and not (self.is_printed and sys.stdout.isatty()):
            remarks.append(result.run.partial_mark)
        for remark in remarks:
            note(remark)
        return Status.after(result.run.stopped_by)

    def _write(self, result: Table[Any]) -> Table[Any]:
        """Write as much of the result as the time limit allows, and return that."""
        is_stream = self.path is None or not files.is_replaced(self.path)
        aftermath = "The output is cut short" if is_stream else f"{self.path} was left as it was"
        seconds = command_budget(self._args).time_to_finish()
        # The rows are chosen to fit the time, so this is only for a disk or a pipe that stalls.
        backstop = Budget(seconds and 2 * seconds + _SPARE_SECONDS, progress=False)
        try:
            with backstop.insisting("the export") if seconds else nullcontext():
                result = _writable_in(seconds, result, self.format) if seconds else result
                with self.open() as file:
                    result.write(file, self.format)
        except MemoryError:
            raise LimitError(f"Ran out of memory in the export. {aftermath}.") from None
        except LimitError, KeyboardInterrupt:
            note(f"{aftermath}.")
            raise
        return result

    def deliver_answer(self, answer: Any) -> Status:
        """Write an answer that has no rows: its `str()`, or its `to_dict()` as JSON."""
        self.print(json_text(answer.to_dict()) if self.format == "json" else str(answer))
        return Status.DONE

    def print(self, text: str) -> None:
        with refusing_surrogates(), self.open() as file:
            file.write(f"{text}\n".encode())

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The reader of a pipe may close it early, which ends the block quietly."""
        opened = _standard_output() if self.path is None else files.replacing(self.path)
        with suppress(BrokenPipeError), opened as file:
            yield file


def _writable_in(seconds: float, result: Table[Any], format: str) -> Table[Any]:
    """The result or, going by a trial, the first rows that can be written in time, marked so.

    A mark comes before the rows, so it cannot wait until the time runs out.
    """

    def timed(n_rows: int) -> float:
        rows, started = result[:n_rows], now()
        rows.write(io.BytesIO(), "csv" if format == "json" else format)  # CSV has no appendices
        return now() - started

    if len(result) <= 2 * _TRIAL_ROWS:
        return result
    timed(1)  # loads the writer
    overhead, trial = timed(1), timed(_TRIAL_ROWS)
    n_rows = int(_TRIAL_ROWS * seconds / max(trial - overhead, trial / 10, 1e-6))
    if n_rows >= len(result):
        return result
    head, run = result[: max(n_rows, _TRIAL_ROWS)], result.run
    cut = f"There was time to write only the first {len(head):,} of {len(result):,} {result.noun}s."
    head.run = run.cut_short("the export", "time_limit", None, cut)
    return head


def discard_unwritten(stream: TextIO) -> None:
    """After a failed write, which Python would try again at exit, and complain of."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    with files.explaining_failure("the standard output"):
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except OSError:
            discard_unwritten(sys.stdout)
            raise


def _refuse_to_overwrite(source: str | None, output: str) -> None:
    if source is None or not os.path.isfile(target := os.path.expanduser(output)):
        return
    try:
        read = os.stat(sys.stdin.fileno() if source == "-" else os.path.expanduser(source))
    except OSError, AttributeError:  # reading will say what is wrong with it
        return
    if os.path.samestat(read, os.stat(target)):
        raise InputError(f"{output} is an input file, and would be lost. Choose another output.")
