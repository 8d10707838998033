import json

import pytest

import itemsift


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mine nowhere.csv", "nowhere.csv"),
        ("mine empty.csv", "empty"),
        ("mine shop.csv -k 0", "at least 1"),
        ("mine shop.csv --measure joy", "leverage"),
        ("mine shop.csv --alpha 7", "alpha"),
        ("mine shop.csv --memory-limit lots", "lots"),
        ("mine shop.csv --including gim", "'gin'"),
        ("mine shop.csv --colour", "--colour"),
        ("explain shop.csv gin tonik", "'tonic'"),
        ("dig shop.csv", "dig"),
    ],
)
def test_bad_input_is_one_message_and_spares_the_output(
    command, shop, monkeypatch, arguments, cause
):
    monkeypatch.chdir(shop.parent)
    shop.with_name("empty.csv").touch()
    old = shop.with_name("found.json")
    old.write_text("old")
    ran = command(*arguments.split(), "-o", old)
    (message,) = [line for line in ran.err.splitlines() if line.startswith("itemsift:")]
    assert (ran.status, ran.out) == (2, "")
    assert cause in message
    assert old.read_text() == "old"
    assert len(list(shop.parent.iterdir())) == 3


@pytest.mark.parametrize(
    ("output", "cause"),
    [("missing/a.csv", "no folder"), (".", "is a folder"), ("a.doc", "which format")],
)
def test_a_bad_output_is_refused_before_reading(command, tmp_path, output, cause):
    ran = command("mine", tmp_path / "nowhere.csv", "-o", tmp_path / output)
    assert ran.status == 2
    assert cause in ran.err


def test_an_input_is_never_the_output(command, shop, tmp_path):
    before, link = shop.read_text(), tmp_path / "link.csv"
    link.symlink_to(shop)
    for arguments in [shop, "-o", shop], [shop, "-o", link], ["x", "--hierarchy", shop, "-o", shop]:
        ran = command("mine", *arguments)
        assert ran.status == 2
        assert "is an input file" in ran.err
    assert shop.read_text() == before


def test_a_limit_gives_a_marked_result_and_status_3(command, shop):
    ran = command("mine", shop, "--time-limit", "1e-9", "--format", "json")
    assert (ran.status, json.loads(ran.out)["complete"]) == (3, False)
    assert ran.err.count("Partial result") == 1


def test_ctrl_c_in_the_search_gives_a_marked_result_and_status_130(command, shop, monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    mine = itemsift.mine
    monkeypatch.setattr(itemsift, "mine", lambda data, **_: mine(data, progress=press_ctrl_c))
    ran = command("mine", shop, "-o", shop.with_name("found.json"))
    found = json.loads(shop.with_name("found.json").read_text())
    assert (ran.status, found["stopped_by"]) == (130, "interrupt")


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_no_format_passes_on_what_a_terminal_would_act_on(command, tmp_path, format):
    path = tmp_path / "shop.csv"
    path.write_text("a,b\x1b[2Jc\x9b2J\x7fd\n" * 20 + "e\n" * 20, "utf-8")
    ran = command("recommend", path, "--layout", "baskets", "--basket", "a", "--format", format)
    assert "[2Jc" in ran.out and (ran.out + ran.err).replace("\n", "").isprintable()
