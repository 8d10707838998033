"""Install everything that the tests need into `.venv`, and run them. Arguments go to pytest."""

import sys

from environment import ROOT, install_for_development, run

install_for_development()
run("-m", "pytest", *sys.argv[1:], folder=ROOT)
