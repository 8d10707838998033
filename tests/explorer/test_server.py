"""Who the server answers, and the command that starts it."""

import json
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

import itemsift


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


def ask(explorer, question, **details):
    return json.loads(fetch(explorer.url + question, body=details)[1])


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
    for path in "/", urlsplit(other).path, f"/{token[:-1]}/", "/%C3%A9/", "/download/itemsets.csv":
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
    for name in "main.js", "static/main.js", "../pyproject.toml", "download/itemsets.py", "close":
        assert fetch(url + name)[0] == 404


def test_a_port_that_cannot_be_used_gets_a_message(serve, baskets):
    for port in urlsplit(serve(baskets).url).port, 70_000:
        with pytest.raises(itemsift.InputError, match=f"Cannot use port {port}"):
            serve(baskets, port=port)


def test_labels_that_are_numbers_and_a_measure_of_ones_own_survive_a_new_search(serve):
    def surplus(whole, left, right):
        return whole - left * right

    explorer = serve([[1, 2], [3, 4]] * 50, measure=surplus)
    settings = {"k": 5, "measure": "surplus", "max_size": None, "given": [], "excluding": []}
    result = ask(explorer, "search", settings=settings | {"including": ["3"]})["answer"]
    assert [entry["items"] for entry in result["findings"]] == [["3", "4"]]
    assert ask(explorer, "explain", items=["1", "2"])["answer"]["verdict"] == "outside-top-k"


def test_a_table_offers_its_columns_and_names_its_records(serve, tmp_path):
    rows = [f"t{n},{'xy'[n % 2]},{item}" for n in range(60) for item in ("ab", "cd")[n % 2]]
    (tmp_path / "orders.csv").write_text("\n".join(["ticket,store,item", *rows]))
    explorer = serve(itemsift.read(tmp_path / "orders.csv", id="ticket", item="item"))
    assert "store" in ask(explorer, "suggest", kind="given", text="")["answer"]
    answer = ask(explorer, "records", items=["c"])["answer"]
    assert (answer["count"], answer["records"][0]) == (30, {"name": "t1", "others": ["d"]})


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
