from types import SimpleNamespace

import pytest

from itemsift.cli import main


@pytest.fixture
def command(capsysbinary):
    """Runs the command in this process."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsysbinary.readouterr()
        return SimpleNamespace(status=status, out=out.decode(), err=err.decode())

    return run


@pytest.fixture
def shop(command, tmp_path):
    """The demo's baskets in a file."""
    path = tmp_path / "shop.csv"
    assert command("demo", "--baskets", "-o", path).status == 0
    return path
