import json
from pathlib import Path

import pytest

from itemsift.cli import COMMANDS, main


def test_the_file_may_follow_a_list(command, shop):
    after = command("mine", "--given", "size", shop, "-k", "3")
    assert (after.status, after.out) == (0, command("mine", shop, "--given", "size", "-k", "3").out)
    assert "required: FILE" in command("mine", "--given", "size").err


@pytest.mark.parametrize(
    ("option", "n_records"),
    [("--header true", 2), ("--header", 2), ("--header False", 3), ("--header=false", 3)],
)
def test_header_takes_a_value(command, tmp_path, option, n_records):
    path = tmp_path / "data.csv"
    path.write_text("a,b\nc,d\nc,e\n")
    ran = command("mine", *option.split(), path, "--format", "json")
    assert json.loads(ran.out)["n_records"] == n_records


def test_summarize_promises_no_exact_partial_result(capsys):
    with pytest.raises(SystemExit):
        main(["summarize", "--help"])
    assert "gives the summary so far" in capsys.readouterr().out


def test_the_manual_lists_every_command():
    manual = (Path(__file__).parents[2] / "docs" / "command.md").read_text()
    assert [name for name in COMMANDS if f"\n| `{name}" not in manual] == []
