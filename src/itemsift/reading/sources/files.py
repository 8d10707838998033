"""A file's bytes, and its text in pieces of whole lines."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from itemsift.errors import InputError
from itemsift.reading.options import MAX_LINE_BYTES
from itemsift.runtime.budget import check_limits

PIECE_BYTES = 30 << 20  # small enough for malloc to reuse, which saves page faults
_HEAD_BYTES = 1 << 16
_COMPRESSED = b"\x1f\x8b", *(b"BZh%d1AY" % n for n in range(10)), b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"
_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_LONE_RETURN = re.compile(rb"\r(?=[^\r\n])")


@dataclass
class File:
    """Content that can be read again: small files and streams are kept in memory."""

    name: str
    content: bytes | Path
    encoding: str | None = None  # as given, or as found once text has been read

    @classmethod
    def of(cls, source: Any, encoding: str | None) -> File:
        """From a path, `-` for standard input, or an open file."""
        if hasattr(source, "read"):
            name, content = str(getattr(source, "name", "the stream")), source.read()
            if isinstance(content, str):
                content, encoding = content.encode(errors="replace"), "utf-8"
            return cls(name, content, encoding)
        if source == "-":
            if sys.stdin is None:
                raise InputError("Cannot read the standard input: it is closed.")
            return cls("standard input", sys.stdin.buffer.read(), encoding)
        path = Path(os.path.expanduser(os.fsdecode(source)))
        try:
            large = path.stat().st_size > PIECE_BYTES
            return cls(path.name, path.absolute() if large else path.read_bytes(), encoding)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            is_file_name = path.suffix or os.path.exists(path)
            hint = "" if is_file_name else " Text is taken as a file name; baskets go in a list."
            raise InputError(f"Cannot read {str(source)[:200]!r}: {cause}.{hint}") from None

    def starts_with(self, *marks: bytes) -> bool:
        with self._raw() as stream:
            return stream.read(8).startswith(marks)

    @cached_property
    def members(self) -> list[str]:
        """The files inside, if this is a zip archive."""
        if not self.starts_with(b"PK\x03\x04"):
            return []
        try:
            with self._raw() as stream:
                names = zipfile.ZipFile(stream).namelist()
        except zipfile.BadZipFile:
            raise InputError(f"{self.name} is damaged or cut short.") from None
        return [name for name in names if not re.search(r"/$|^__MACOSX", name)]

    @cached_property
    def head(self) -> bytes:
        """The first lines, as UTF-8."""
        piece = self._first_piece[0]
        head = piece[: piece.find(b"\n", _HEAD_BYTES) + 1 or None]
        return head if len(head) == len(piece) else head[: _last_line_end(head) or None]

    def pieces(self) -> Iterator[bytes]:
        """The text as UTF-8, in pieces that end with a line end."""
        piece, is_last = self._first_piece
        return iter([piece]) if is_last else (piece for piece, _ in self._read_pieces())

    @cached_property
    def _first_piece(self) -> tuple[bytes, bool]:
        return next(self._read_pieces())

    def _read_pieces(self) -> Iterator[tuple[bytes, bool]]:
        rest = b""
        for block, is_last in self._utf8_blocks():
            check_limits()
            if b"\0" in block:
                raise self._not_text()
            text = rest + block
            if text.find(b"\r", 0, _HEAD_BYTES) >= 0 and _LONE_RETURN.search(text, 0, _HEAD_BYTES):
                text = _LONE_RETURN.sub(b"\n", text)
            if len(text) > MAX_LINE_BYTES and text.find(b"\n", 0, MAX_LINE_BYTES + 1) < 0:
                limit = f"{MAX_LINE_BYTES >> 20} MiB"
                raise InputError(f"{self.name} has a line longer than {limit}, which is the limit.")
            if is_last:
                yield (text if text.endswith(b"\n") else text + b"\n"), True
                return
            cut = _last_line_end(text)
            rest = text[cut:]
            if cut:
                yield text[:cut], False

    def _utf8_blocks(self) -> Iterator[tuple[bytes, bool]]:
        try:
            with self._unpacked() as stream:
                block = stream.read(PIECE_BYTES)
                self.encoding = codecs.lookup(self.encoding or _encoding_of(block)).name
                decoder = codecs.getincrementaldecoder(self.encoding)()
                while True:
                    is_last = len(block) < PIECE_BYTES
                    if self.encoding != "utf-8":
                        block = decoder.decode(block, is_last).encode()
                    elif decoder.getstate()[0] or not block.isascii():
                        _check(block, decoder, is_last)
                    yield block.removeprefix(codecs.BOM_UTF8), is_last
                    block = stream.read(PIECE_BYTES)
        except LookupError:
            raise InputError(f"There is no encoding named {self.encoding!r}.") from None
        except UnicodeError:
            raise self._not_text() from None
        except InputError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise InputError(f"{self.name} is damaged or cut short: {error}") from None

    def _not_text(self) -> InputError:
        return InputError(
            f"{self.name} is a binary file, or is not valid {self.encoding} text. "
            "If it is text, pass the right encoding=, such as 'cp1252' or 'utf-16'."
        )

    def _raw(self) -> IO[bytes]:
        content = self.content
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    @contextmanager
    def _unpacked(self) -> Iterator[IO[bytes]]:
        with self._raw() as stream:
            if len(self.members) > 1:
                raise InputError(f"{self.name} holds several files. Unpack it and name one.")
            if self.members:
                with zipfile.ZipFile(stream).open(self.members[0]) as member:
                    yield member
            elif self.starts_with(*_COMPRESSED):
                from xopen import xopen

                with xopen(stream, "rb", threads=0) as unpacked:
                    yield unpacked
            else:
                yield stream


def _encoding_of(block: bytes) -> str:
    """chardet is shown the first part that is not plain ASCII, as the rest says nothing."""
    for start in range(0, len(block), _HEAD_BYTES):
        part = block[start : start + _HEAD_BYTES]
        if not part.isascii() or b"\0" in part:
            import chardet

            sample = block[start : start + 3 * _HEAD_BYTES]
            found = chardet.detect(sample, max_bytes=2 * _HEAD_BYTES, include_encodings=_ENCODINGS)
            return found["encoding"] or "utf-8"
    return "utf-8"


def _check(block: bytes, decoder: codecs.IncrementalDecoder, is_last: bool) -> None:
    """Decode only to find errors, in parts that stay in cache."""
    for start in range(0, len(block), _HEAD_BYTES):
        decoder.decode(block[start : start + _HEAD_BYTES])
    decoder.decode(b"", is_last)


def _last_line_end(text: bytes) -> int:
    """Just past the last line end, or a slightly earlier one if that is inside quotes."""
    cut = last = text.rfind(b"\n") + 1
    quotes = text.count(b'"', 0, cut) if b'"' in text else 0
    while quotes % 2 and cut > max(0, last - _HEAD_BYTES):
        earlier = text.rfind(b"\n", 0, cut - 1) + 1
        quotes -= text.count(b'"', earlier, cut)
        cut = earlier
    return last if quotes % 2 else cut
