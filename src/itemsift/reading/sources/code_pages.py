"""The code page of text that is not UTF-8: chardet's choice, where it has a clear one."""

import io
import re
from itertools import filterfalse, islice

import chardet

from itemsift.errors import InputError

# What spreadsheets and databases export in. Among all of chardet's, rare ones win by chance.
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1258), 850, 874, 932, 949)]
_CODE_PAGES += ["gb18030", "big5hkscs", "euc-jp", "iso8859-2", "koi8-r", "mac-roman"]
_LINES = 2000
# Scores are tied within this margin, over the number of bytes that are not ASCII, up to ten.
_TIE = 0.1
# What the letters of other pages tend to look like in Windows-1252: its rarer letters, a sign
# before a letter, or a run of accents.
_DOUBTFUL = re.compile(r"(?i)[èæìòõðþýœšžÿ]|[£¥©®¯³¶¹±¢¤„][a-z]|(?<![a-z])[^\0-\x7f]{2}")
_NO_TEXT = re.compile(r"[\x80-\x9f\ufffd]")


def code_page(name: str, text: bytes) -> str:
    """A tie goes to Windows-1252 if that leads or gives plain Western text, or else is refused.

    chardet scores only the start of its input, so it gets the distinct cells that are not ASCII.
    """
    lines = b"".join(islice((line for line in io.BytesIO(text) if not line.isascii()), _LINES))
    cells = dict.fromkeys(filterfalse(bytes.isascii, re.split(rb"[\t\n\r,;]", lines)))
    sample = b"\n".join(cells)
    if 2 * sum("\ufffd" not in cell.decode(errors="replace") for cell in cells) >= len(cells):
        return "utf-8"  # but damaged, or joined to other text
    found = chardet.detect_all(
        sample, ignore_threshold=True, compat_names=False, include_encodings=_CODE_PAGES
    )
    least = found[0]["confidence"] - _TIE / min(10, sum(byte > 127 for byte in sample))
    tied = [x["encoding"] for x in found if x["encoding"] and x["confidence"] >= least]
    western, readings = sample.decode("cp1252", "replace"), dict[str, str]()
    for page in [*tied, "cp1252"] if least <= 0 else tied:
        if not _NO_TEXT.search(reading := sample.decode(page, "replace")):
            readings.setdefault(reading, "cp1252" if reading == western else page.lower())
    if western in readings and (next(iter(readings)) == western or not _DOUBTFUL.search(western)):
        return "cp1252"
    if len(readings) == 1:
        return readings.popitem()[1]
    rows = zip(*(reading.split("\n") for reading in readings), strict=False)
    shown = max(rows, key=lambda row: (row[0] != row[1], len({*row})), default=())
    examples = zip(readings.values(), shown, strict=True)
    choices = ", or ".join(f"{page} for {cell[:30]!r}" for page, cell in islice(examples, 6))
    raise InputError(f"Cannot tell the encoding of {name}. Pass encoding={choices}.")
