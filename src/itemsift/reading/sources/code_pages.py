"""The code page of text that is not UTF-8: chardet's choice, unless that is a tie."""

import re

import chardet

from itemsift.errors import InputError

# In chardet's confidence. One accented letter tells little, so Windows-1252, by far the commonest,
# starts with a lead, which shrinks with the square of the number of different such letters.
_TIE, _WESTERN_LEAD = 0.002, 0.05
_CONTROL = re.compile("[\\x80-\\x9f]")
_WORD = re.compile(rb"\w{0,20}[\x80-\xff][\w\x80-\xff]{0,20}")


def code_page(name: str, text: bytes) -> str:
    found = chardet.detect_all(text, ignore_threshold=True, compat_names=False)
    words = b" ".join(dict.fromkeys(_WORD.findall(text)))

    def readings(margin: float) -> dict[str, str]:
        pages = [x["encoding"] for x in found if x["confidence"] >= found[0]["confidence"] - margin]
        read = {words.decode(page, "replace"): page for page in filter(None, pages[::-1])}
        return {text: page for text, page in read.items() if not _CONTROL.search(text)}

    lead = _WESTERN_LEAD / max(len({byte for byte in words if byte > 127}), 1) ** 2
    western, tied = words.decode("cp1252", "replace"), readings(_TIE)
    if western in readings(lead) or not tied:
        return "cp1252"
    if len(tied) == 1:
        return tied.popitem()[1]
    best = [*[*tied.items()][:-5:-1], (western, "cp1252")]
    choices = ", or ".join(f"{page} for {text[:30]!r}" for text, page in best)
    raise InputError(f"Cannot tell the encoding of {name}. Pass encoding={choices}.")
