"""What only a process of its own can show."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

ITEMSIFT = [sys.executable, "-m", "itemsift"]
needs_bash = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("bash"), reason="needs bash on Linux"
)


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


def shell(line, shop):
    """Runs a line in which `itemsift` is the command, in the folder of shop.csv."""
    script = f'itemsift() {{ {shlex.join(ITEMSIFT)} "$@"; }}; set -o pipefail; {line}'
    ran = subprocess.run(["bash", "-c", script], cwd=shop.parent, capture_output=True, text=True)
    assert "Traceback" not in ran.stderr
    return ran


@needs_bash
@pytest.mark.parametrize("output", ["/dev/stdout >>log", "/dev/fd/7 7>>log", "link >>log"])
def test_an_open_file_is_appended_to_and_never_replaced(shop, output):
    shop.with_name("link").symlink_to("/dev/stdout")
    ran = shell(f"echo precious >log; itemsift mine shop.csv --format csv -o {output}", shop)
    assert ran.returncode == 0
    assert shop.with_name("log").read_text().startswith("precious\nitems,count")


@needs_bash
@pytest.mark.parametrize("streams", ["2>&1 | true", "2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_the_output_is_written_though_nobody_hears_the_notes(shop, streams):
    ran = shell(f"echo old >res.csv; itemsift mine shop.csv -o res.csv {streams}", shop)
    assert (ran.returncode, ran.stdout) == (0, "")
    assert shop.with_name("res.csv").read_text().startswith("items,count")


@needs_bash
@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("shop.csv >&-", "standard output: it is closed"),
        ("shop.csv --format csv -o /dev/stdout >&-", "Cannot write /dev/stdout"),
        ("- -o shop.csv <&-", "standard input: it is closed"),
    ],
)
def test_a_closed_stream_is_one_message(shop, rest, cause):
    ran = shell(f"itemsift mine {rest}", shop)
    assert ran.returncode == 2 and cause in ran.stderr and ran.stderr.count("\n") == 1


@needs_bash
@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_termination_during_an_export_leaves_only_the_old_file(shop, tmp_path, format):
    script = """
import os, signal, sys, time
from itemsift.cli import main
from itemsift.results.columnar import Columnar
def terminated(*_):
    os.kill(os.getpid(), signal.SIGTERM)
    yield time.sleep(60)
Columnar.pieces = terminated
main()
"""
    out = tmp_path / f"found.{format}"
    out.write_text("old")
    command = [sys.executable, "-c", script, "mine", shop, "-o", out]
    ran = subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, capture_output=True)
    assert ran.returncode == -signal.SIGTERM
    assert (set(tmp_path.iterdir()), out.read_text()) == ({shop, out}, "old")


@needs_bash
def test_a_time_limit_ends_the_wait_for_input(shop):
    command = [*ITEMSIFT, "mine", "-", "--time-limit", "0.1", "-o", shop]
    before = shop.read_text()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 3
        assert b"time limit stopped the reading" in process.stderr.read()
    assert shop.read_text() == before
