"""The command that reruns the paper's studies, at small sizes."""

import subprocess
import sys
from pathlib import Path

import pytest

STUDIES = Path(__file__).parents[1] / "benchmarks/studies"


def run(*arguments):
    command = [sys.executable, STUDIES, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def rows(*arguments):
    """The cells of each printed table row."""
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    lines = [line for line in done.stdout.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_generated_data_gives_no_false_finding():
    printed = rows("independent", "planted", "bayes", "--records", 1000, "--seeds", 2)
    _, independent, _, planted, _, _, bayes = printed
    assert independent == ["1,000", "0", "complete"]
    assert int(planted[3]) > 0 and planted[-2:] == ["0", "complete"]
    assert int(bayes[3]) > 0 and bayes[-2:] == ["0", "complete"]


def test_a_stopped_search_is_marked():
    _, row = rows("independent", "--records", 200_000, "--seconds", 0.01, "--seeds", 1)
    assert row[-1].startswith("partial")


def test_a_stopped_timing_is_a_lower_bound_and_is_drawn(tmp_path):
    pytest.importorskip("matplotlib")
    printed = rows("records", "--records", 1000, 200_000, "--cpu-seconds", 0.2, "--plots", tmp_path)
    name, small, large = printed[1]
    assert name == "independent" and float(small) < 0.2 and large.startswith(">")
    assert (tmp_path / "records.png").read_bytes().startswith(b"\x89PNG")


def test_an_unknown_study_is_refused():
    done = run("lotto")
    assert done.returncode == 2 and "no study 'lotto'" in done.stderr
