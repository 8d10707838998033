"""Makes `.venv` in the checkout and installs the project there. Needs only Python."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

if sys.version_info < (3, 15):  # noqa: UP036
    sys.exit(f"itemsift needs Python 3.15 or later, and this is {sys.version.split()[0]}.")


def install(name, *arguments, required=True):
    """Run `pip install` in `.venv`, unless that was done since pyproject.toml last changed."""
    receipt = VENV / f"installed-{name}"
    wanted = f"{ROOT}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and receipt.exists() and receipt.read_bytes() == wanted:
        return
    print(f"Installing {name} into .venv ...", file=sys.stderr, flush=True)
    if not (PYTHON.exists() and any(VENV.glob("installed-*"))):
        venv.main([str(VENV)])
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, *arguments], cwd=ROOT, stdout=sys.stderr) == 0:
        receipt.write_bytes(wanted)
    elif required:
        sys.exit(f"Could not install {name}. pip gives the cause above.")
    else:
        print(f"Going on without {name}.", file=sys.stderr)


def install_for_development():
    """The project with all its extras, and the tools that test and check it."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = ",".join(project["optional-dependencies"])
    install("pip", "pip>=25.1")  # the first with dependency groups
    install("test-tools", "-e", f".[{extras}]", "--group=test", "--group=lint")
    install("pyfim", "--group=pyfim", required=False)  # it needs a C compiler


def run(*arguments, folder=None):
    """Run `.venv`'s Python, and exit as it does."""
    process = subprocess.Popen([PYTHON, *arguments], cwd=folder)
    while True:
        try:
            sys.exit(process.wait())
        except KeyboardInterrupt:  # it got the Ctrl-C too, and may still have a result to write
            continue


if __name__ == "__main__":
    install_for_development()
