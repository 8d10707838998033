"""Who the server answers, and the command that starts it."""

import json
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

import itemsift
from itemsift.explorer import session
from itemsift.explorer.settings import relabelled
from itemsift.miners.selfsufficient.found import Found


def fetch(url, path=None, body=None, **headers):
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    method, body = ("GET", None) if body is None else ("POST", json.dumps(body))
    connection.request(
        method, path or address.path, body, {"Content-Type": "application/json", **headers}
    )
    response = connection.getresponse()
    status, text = response.status, response.read().decode()
    connection.close()
    return status, text


def ask(explorer, question, result=1, **details):
    return json.loads(fetch(f"{explorer.url}results/{result}/{question}", body=details)[1])


def start_search(explorer, result=1, **changes):
    settings = ask(explorer, "result", id=result)["answer"]["settings"] | changes
    return ask(explorer, "search", result, settings=settings)["answer"]["search"]["id"]


def search(explorer, result=1, **changes):
    number = start_search(explorer, result, **changes)
    while not ask(explorer, "progress", search=number)["answer"]["done"]:
        time.sleep(0.01)
    return ask(explorer, "result", id=number)


def test_listens_on_loopback_until_it_is_closed(baskets):
    def listening():
        sockets = psutil.Process().net_connections()
        return {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == port}

    with itemsift.explore(baskets, browser=False) as explorer:
        port = urlsplit(explorer.url).port
        assert listening() == {"127.0.0.1"}
    assert listening() == set()


def test_needs_its_own_token(serve, baskets):
    url, other = serve(baskets).url, serve(baskets).url
    assert fetch(url)[0] == 200
    token = urlsplit(url).path.strip("/")
    for path in "/", urlsplit(other).path, f"/{token[:-1]}/", "/%C3%A9/", "/results/1/rules.csv":
        status, text = fetch(url, path)
        assert status == 403
        assert "bread" not in text and token not in text
    assert fetch(url, "/records", {"items": ["bread"]})[0] == 403


def test_checks_the_host_header(serve, baskets):
    url = serve(baskets).url
    assert fetch(url, Host=f"localhost:{urlsplit(url).port}")[0] == 200
    for host in "other.invalid", "localhost.other.invalid":
        status, text = fetch(url, Host=host)
        assert status == 400
        assert "bread" not in text


def test_serves_no_files(serve, baskets):
    url = serve(baskets).url
    for name in "main.js", "static/main.js", "../pyproject.toml", "results/1/itemsets.py":
        assert fetch(url + name)[0] == 404
    for name in "close", "again", "table":
        assert fetch(f"{url}results/1/{name}", body={})[0] == 404


def test_a_port_that_cannot_be_used_gets_a_message(serve, baskets):
    for port in urlsplit(serve(baskets).url).port, 70_000:
        with pytest.raises(itemsift.InputError, match=f"Cannot use port {port}"):
            serve(baskets, port=port)


def test_labels_that_are_numbers_and_a_measure_of_ones_own_survive_a_new_search(serve):
    def surplus(whole, left, right):
        return whole - left * right

    explorer = serve([[1, 2], [3, 4]] * 50, measure=surplus)
    result = search(explorer, k=5, including=["3"])["answer"]
    assert [entry["items"] for entry in result["lists"][0]["entries"]] == [["3", "4"]]
    assert result["settings"]["measure"] == "surplus"
    explained = ask(explorer, "explain", result["id"], items=["1", "2"])["answer"]
    assert explained["detail"]["verdict"] == "outside-top-k"


def test_a_result_that_was_dropped_is_never_answered_from_another(serve, baskets, monkeypatch):
    monkeypatch.setattr(session, "MOST_HELD", 2)
    explorer = serve(baskets)
    search(explorer, search(explorer, k=1)["answer"]["id"], k=2)
    assert "no longer held" in ask(explorer, "explain", items=["gin"])["problem"]
    assert fetch(explorer.url + "results/1/itemsets.csv")[0] == 410
    assert len(fetch(explorer.url + "results/2/itemsets.csv")[1].splitlines()) == 2


def test_a_refused_setting_replaces_nothing(serve, baskets):
    reply = search(serve(baskets), given=["colour"])
    assert reply["problem"].startswith("“Compare within the same” 'colour' is not a column")
    assert reply["newest"] == 1


def test_closing_ends_a_search_without_blaming_the_cancel_button(endless):
    with itemsift.explore(endless, browser=False, max_size=2, threads=1) as explorer:
        start_search(explorer, max_size=None)
        with pytest.warns(itemsift.PartialResultWarning, match="closing the explorer stopped"):
            explorer._sessions[0].close()
        assert "was closed" in ask(explorer, "result", id=2)["problem"]


def test_a_page_is_served_without_explaining_its_rows(serve, baskets, monkeypatch):
    monkeypatch.delattr(Found, "explain_all")
    assert "parmesan" in fetch(serve(baskets).url)[1]


def test_messages_use_the_pages_labels_but_leave_names_alone():
    labels = {"k": "How many", "given": "Within", "max_size": "Most items"}
    for message, wanted in {
        "k must be 1.": "“How many” must be 1.",
        "Leave out `given`, or lower max_size.": "Leave out “Within”, or lower “Most items”.",
        "No item 'k=max_size' was given.": "No item 'k=max_size' was given.",
    }.items():
        assert relabelled(message, labels) == wanted


def test_a_table_offers_its_columns_and_names_its_records(serve, tmp_path):
    rows = [f"t{n},{'xy'[n % 2]},{item}" for n in range(60) for item in ("ab", "cd")[n % 2]]
    (tmp_path / "orders.csv").write_text("\n".join(["ticket,store,item", *rows]))
    explorer = serve(itemsift.read(tmp_path / "orders.csv", id="ticket", item="item"))
    assert "store" in ask(explorer, "suggest", box="given", text="")["answer"]
    answer = ask(explorer, "records", items=["c"])["answer"]
    assert (answer["count"], answer["records"][0]) == (30, {"name": "t1", "others": ["d"]})


@pytest.mark.parametrize(
    ("layout", "head", "rows", "item"),
    [
        ("baskets", [], ["gin,tonic", "", "bread,butter"], "bread"),
        ("table", ["age,ill"], ["old,yes", "", "young,no"], "age=young"),
    ],
)
def test_a_record_without_an_id_goes_by_its_line(serve, tmp_path, layout, head, rows, item):
    lines = head + rows * 20
    (tmp_path / "data.csv").write_text("\n".join(lines))
    explorer = serve(tmp_path / "data.csv", layout=layout)
    names = [one["name"] for one in ask(explorer, "records", items=[item])["answer"]["records"]]
    assert names == [f"Line {n}" for n, line in enumerate(lines, 1) if line == rows[-1]]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_the_command_serves_until_ctrl_c(tmp_path, baskets):
    (tmp_path / "shop.csv").write_text("\n".join(map(",".join, baskets)))
    command = [sys.executable, "-m", "itemsift", "explore", tmp_path / "shop.csv", "--no-browser"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            status, text = fetch(process.stdout.readline().strip())
        finally:
            process.send_signal(signal.SIGINT)
        notes = process.stderr.read()
    assert (status, process.returncode) == (200, 0)
    assert "parmesan" in text
    assert "Traceback" not in notes and "GET" not in notes


def test_a_message_loses_its_flags():
    message = "Pass period='a (--b)' (--period month)."
    assert relabelled(message, {"period": "Period"}) == "Pass “Period” 'a (--b)'."


def test_a_drivers_records_are_listed_for_any_threshold(serve):
    people = [{"age": age, "ill": "yes" if age > 60 else "no"} for age in range(20, 80)] * 5
    explorer = serve(itemsift.read(people, layout="table", bins={"age": [40, 60]}))
    drivers = SimpleNamespace(url=f"{explorer.url}drivers/")
    assert fetch(f"{drivers.url}results/1/drivers.csv")[0] == 404  # nothing is asked yet
    result = search(drivers, target=["ill=yes"])["answer"]["id"]
    answer = ask(drivers, "records", result, items=["age>=77"])["answer"]
    assert answer["count"] == 15
    assert answer["records"][0]["others"] == ["age=60 and over", "ill=yes"]
