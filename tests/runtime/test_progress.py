"""Progress shows in a terminal, and nowhere else."""

import contextlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import itemsift
from itemsift.errors import PartialResultWarning
from itemsift.runtime import budget


@pytest.fixture(autouse=True)
def report_at_once(monkeypatch):
    monkeypatch.setattr(budget, "_BAR_DELAY", 0)
    monkeypatch.setattr(budget, "_LOOK_EVERY", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)


def shown(ends, data, **options):
    """What a search writes to standard error, when that is the second of these descriptors."""

    def drain():
        text = b""
        with open(ends[0], "rb", buffering=0) as reader, contextlib.suppress(OSError):
            while piece := reader.read(4096):  # a terminal ends with an error
                text += piece
        return text.decode()

    with ThreadPoolExecutor(1) as pool:
        text = pool.submit(drain)
        with open(ends[1], "w", encoding="utf-8") as stream, contextlib.redirect_stderr(stream):
            itemsift.mine(data, **{"k": 2, "max_size": 3} | options)
        return text.result()


def terminal(size=(24, 100)):
    ends = pytest.importorskip("pty").openpty()
    pytest.importorskip("termios").tcsetwinsize(ends[1], size)
    return ends


def test_a_terminal_gets_a_bar_that_is_then_cleared(endless):
    text = shown(terminal(), endless)
    assert re.search(r"size 3 +\d+%.*k-th leverage 0\.\d+", text)
    assert text.rstrip("\r").rpartition("\r")[2].strip() == ""


def test_a_pipe_gets_nothing_unless_it_asks(endless):
    assert shown(os.pipe(), endless) == ""
    assert "size 3" in shown(os.pipe(), endless, progress=True)


def test_a_notebook_gets_a_bar(endless, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    assert "size 3" in shown(os.pipe(), endless)


def test_the_bar_can_be_turned_off(endless):
    assert shown(terminal(), endless, progress=False) == ""


def test_a_quick_search_shows_none(endless, monkeypatch):
    monkeypatch.setattr(budget, "_BAR_DELAY", 600)
    assert shown(terminal(), endless) == ""


def test_a_listener_sees_steady_progress(endless):
    reports = []
    itemsift.mine(endless, k=None, max_size=4, progress=reports.append, threads=3)
    steps = [(report.size, report.share) for report in reports]
    assert steps == sorted(steps)
    assert {size for size, _ in steps} == {2, 3, 4}
    assert all(0 <= share <= 1 for _, share in steps)


def test_a_listener_can_stop_the_search(endless):
    def stop_at_size_4(progress):
        if progress.size == 4:
            raise KeyboardInterrupt

    with pytest.warns(PartialResultWarning):
        assert itemsift.mine(endless, k=None, progress=stop_at_size_4).exact_up_to == 3


def test_a_bar_starts_no_process_and_leaves_the_start_method_open():
    script = """
import multiprocessing, psutil
from itemsift.runtime.progress import Progress, ProgressBar
ProgressBar()(Progress(2, 0.5, ""))
print(multiprocessing.get_start_method(allow_none=True), psutil.Process().children())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "None []\n" and "size 2" in done.stderr
