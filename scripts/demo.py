"""Install itemsift into `.venv`, and run `itemsift demo`."""

import sys

from environment import install, run

install("itemsift", "-e", ".")
run("-m", "itemsift", "demo", *sys.argv[1:])
