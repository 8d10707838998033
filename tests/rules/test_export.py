import io

import itemsift
from itemsift.results.writers import write_csv


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def test_a_suggested_name_stays_text_in_csv():
    found = itemsift.mine([["tea", "\x1b[2Jjam;=1+1"]] * 30 + [["rye"]] * 30)
    suggestions, terminal = found.rules().recommend(["tea"]), Terminal()
    assert "\n\\x1b[2Jjam;'=1+1," in suggestions.to_csv()
    write_csv(suggestions, terminal)
    assert b"\n\\x1b[2Jjam;'=1+1," in terminal.getvalue()
    assert b"\x1b" not in terminal.getvalue()
