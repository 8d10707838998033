"""`python -m itemsift` is the `itemsift` command."""

import sys

from itemsift.cli import main

if __name__ == "__main__":
    sys.exit(main())
