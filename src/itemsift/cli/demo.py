"""See what itemsift does, on the baskets of an imaginary shop.

examples:
  itemsift demo
  itemsift demo --files
"""

import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path

import itemsift
from itemsift.cli.demo_data import N_BASKETS, demo_baskets, demo_files
from itemsift.cli.options.output import Output, add_output_arguments
from itemsift.cli.status import Status
from itemsift.results import files
from itemsift.text import joined, note

_TEXT_WIDTH = 80


def add_arguments(parser: ArgumentParser) -> None:
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--files",
        nargs="?",
        const=".",
        metavar="FOLDER",
        help="write baskets, order lines and a survey to try the other commands on (default: here)",
    )
    instead.add_argument("--baskets", action="store_true", help="write the baskets alone")
    add_output_arguments(parser)


def run(args: Namespace) -> int:
    if args.files is not None:
        if args.output or args.format:
            raise itemsift.InputError("--files takes a folder, and neither -o nor --format.")
        return _write_files(Path(args.files).expanduser())
    output = Output(args)
    baskets = demo_baskets()
    if args.baskets:
        if output.format not in ("table", "csv"):
            raise itemsift.InputError(f"The baskets are written as CSV, not as {output.format}.")
        output.print("\n".join(map(",".join, baskets)))
        return Status.DONE
    found = itemsift.mine(baskets)
    if not output.is_printed or not found.complete:
        return output.deliver(found)

    def say(*paragraphs: object) -> None:
        for paragraph in paragraphs:
            output.print(textwrap.fill(str(paragraph), _TEXT_WIDTH) + "\n")

    say(f"An imaginary shop sold {N_BASKETS:,} baskets. Which products really go together?")
    output.deliver(found)
    output.print("")
    say(
        "The most frequent pair of all is missing. Why?",
        found.explain(["bananas", "milk"]),
        "Gin and tonic are missing as a pair, too. Why?",
        found.explain(["gin", "tonic"]),
    )
    output.print("For files to try the other commands on: itemsift demo --files")
    output.print("Now try your own data: itemsift mine FILE")
    return Status.DONE


def _write_files(folder: Path) -> int:
    contents = {name: text.encode() for name, text in demo_files().items()}
    for name, content in contents.items():
        path = folder / name
        if path.exists() and not (
            path.stat().st_size == len(content) and path.read_bytes() == content
        ):
            raise itemsift.InputError(
                f"{path} exists, and would be lost. Name another folder, as in --files demo."
            )
    with files.explaining_failure(str(folder)):
        folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with files.replacing(str(folder / name)) as file:
            file.write(content)
    note(f"Wrote {joined(list(contents))} in {folder.resolve()}.")
    return Status.DONE
