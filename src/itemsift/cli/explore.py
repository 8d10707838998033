"""Look at the findings, and ask questions, in your web browser.

The page is served to this machine alone, until you press Ctrl-C.

examples:
  itemsift explore baskets.csv
  itemsift explore orders.csv --id order --item product --no-browser
"""

import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress

import itemsift
from itemsift.cli.options.mining import add_mining_arguments, mining_options
from itemsift.cli.options.source import add_source_arguments, read_source
from itemsift.cli.status import Status
from itemsift.text import note


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: any free one")
    parser.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the page's address"
    )
    add_mining_arguments(parser)
    add_source_arguments(parser)


def run(args: Namespace) -> int:
    data = read_source(args)
    options = mining_options(args, data) | {"time_limit": args.time_limit}  # for each question
    explorer = itemsift.explore(data, port=args.port, browser=args.browser, **options)
    with explorer, suppress(KeyboardInterrupt):
        note("The explorer is at this address. Press Ctrl-C to close it.")
        print(explorer.url, flush=True)
        while True:
            time.sleep(60)
    return Status.DONE
