"""What only a process of its own can show."""

import json
import os
import subprocess
import sys

import pytest

ITEMSIFT = [sys.executable, "-m", "itemsift"]


def imported_by(*arguments):
    timed = [sys.executable, "-X", "importtime", *ITEMSIFT[1:], *arguments]
    log = subprocess.run(timed, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_imports_nothing_heavy():
    assert imported_by("--help") & {"argparse", "numpy", "numba", "polars"} == {"argparse"}


def test_printing_imports_no_frame_library(shop):
    for arguments in ["demo"], ["mine", shop]:
        assert imported_by(*arguments) & {"numpy", "pandas", "polars", "pyarrow"} == {"numpy"}


def test_reads_standard_input_and_writes_utf_8_in_any_locale(shop):
    baskets = shop.read_text().replace("bread", "パン").encode()
    ran = subprocess.run(
        [*ITEMSIFT, "mine", "-", "--format", "json"],
        input=baskets,
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        check=True,
    )
    assert ["butter", "パン"] in [row["items"] for row in json.loads(ran.stdout)["itemsets"]]


def test_redirected_input_is_never_the_output(shop):
    with shop.open() as file:
        ran = subprocess.run([*ITEMSIFT, "mine", "-", "-o", shop], stdin=file, capture_output=True)
    assert ran.returncode == 2
    assert b"is an input file" in ran.stderr


@pytest.mark.parametrize("format", ["table", "csv", "parquet"])
def test_a_closed_pipe_is_quiet(shop, format):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*ITEMSIFT, "frequent", shop, "--min-count", "1", "--format", format]
    ran = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert ran.returncode == 0
    assert "pipe" not in ran.stderr.lower()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_message():
    with open("/dev/full", "w") as full:
        ran = subprocess.run([*ITEMSIFT, "demo", "--baskets"], stdout=full, stderr=subprocess.PIPE)
    assert ran.returncode == 2
    assert ran.stderr == b"itemsift: Cannot write the standard output: No space left on device.\n"
