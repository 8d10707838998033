import json

import pytest

from itemsift.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a new folder. Gives the status and both streams, or the JSON."""
    monkeypatch.chdir(tmp_path)

    def run(line, as_json=False):
        status = main([*line.split(), *(["--format", "json"] * as_json)])
        out, err = capsys.readouterr()
        return json.loads(out) if as_json else (status, out, err)

    return run
