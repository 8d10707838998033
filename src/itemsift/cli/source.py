"""The FILE argument and the reading options, which every command that takes data shares."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from itemsift.data.dataset import Dataset


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the data, or - for standard input")
    parser.add_argument("--sep", help="what separates the cells of a line")


def read_source(args: Namespace) -> Dataset:
    from itemsift.reading import as_dataset

    return as_dataset(args.file, sep=args.sep, threads=getattr(args, "threads", None))
