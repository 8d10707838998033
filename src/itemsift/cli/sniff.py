"""Print the options with which FILE would be read.

Passed to any other command, they leave nothing to guess.

example:
  itemsift sniff orders.csv
"""

from argparse import ArgumentParser, Namespace

from itemsift.cli.options.source import add_source_arguments, reading_options
from itemsift.cli.status import Status
from itemsift.text import printable
lazy from itemsift.inputs import sniff


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)


def run(args: Namespace) -> Status:
    print(printable(sniff(args.file, **reading_options(args)).flags))
    return Status.DONE
