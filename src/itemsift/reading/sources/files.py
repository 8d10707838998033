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
from itertools import chain
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from itemsift.errors import InputError
from itemsift.reading.options import MAX_LINE_BYTES
from itemsift.runtime.budget import check_limits

PIECE_BYTES = 30 << 20  # small enough for malloc to reuse, which saves page faults
_PART_BYTES = 1 << 16
# More code pages would garble Windows-1252 with few accents. With cp1254 among them, chardet
# settles a tie for Windows-1252; without it, for Cyrillic.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp1252", "cp1251", "cp1253", "cp1254"]
# Formats that chardet has no name for.
_NOT_READ = {".rds": "R", ".rda": "R", ".rdata": "R", ".mdb": "Access", ".accdb": "Access"}
_NOT_READ |= {".pkl": "pickle", ".sas7bcat": "SAS catalogue"}
_LONE_RETURN = re.compile(rb"\r(?!\r*(?:\n|\Z))")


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

    @cached_property
    def signature(self) -> bytes:
        with self.raw() as stream:
            return stream.read(64)

    @cached_property
    def members(self) -> list[str]:
        """The files inside, if this is a zip archive."""
        if not self.signature.startswith(b"PK\x03\x04"):
            return []
        with self._reading(), self.raw() as stream:
            names = zipfile.ZipFile(stream).namelist()
        return [name for name in names if not re.search(r"/$|^__MACOSX", name)]

    @property
    def start(self) -> bytes:
        """The first piece."""
        return self._first_piece[0]

    @property
    def is_whole(self) -> bool:
        """Whether the first piece is the only one."""
        return self._first_piece[1]

    def pieces(self) -> Iterator[bytes]:
        """The text as UTF-8, in pieces that end with a line end."""
        if self.is_whole:
            return iter([self.start])
        first, unread = self._first_piece, vars(self).pop("_unread", None)
        return (piece for piece, _ in (chain([first], unread) if unread else self._read_pieces()))

    def raw(self) -> IO[bytes]:
        content = self.content
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    def unpacked(self) -> File:
        """In memory, and no longer compressed."""
        with (
            self._reading(),
            self.raw() as raw,
            xopen(self._member(raw), "rb", threads=0) as stream,
        ):
            return File(self.name, stream.read(), self.encoding)

    @cached_property
    def _first_piece(self) -> tuple[bytes, bool]:
        pieces = self._read_pieces()
        first = next(pieces)
        if not first[1]:
            self._unread = pieces  # for the first pass to go on with
        return first

    def _read_pieces(self) -> Iterator[tuple[bytes, bool]]:
        rest = b""
        for block, is_last in self._utf8_blocks():
            check_limits()
            if b"\0" in block:
                raise InputError(
                    f"{self.name} holds a zero byte, so it is binary, or not {self.encoding}."
                )
            text = rest + block
            if text.find(b"\r", 0, _PART_BYTES) >= 0 and _LONE_RETURN.search(text, 0, _PART_BYTES):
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
        if len(self.members) > 1:
            raise InputError(f"{self.name} holds several files. Unpack it and name one.")
        with (
            self._reading(),
            self.raw() as raw,
            xopen(self._member(raw), "rb", threads=0) as stream,
        ):
            block = stream.read(PIECE_BYTES)
            self.encoding = codecs.lookup(self.encoding or self._detected(block)).name
            decoder = codecs.getincrementaldecoder(self.encoding)()
            while True:
                is_last = len(block) < PIECE_BYTES
                if self.encoding != "utf-8":
                    block = decoder.decode(block, is_last).replace("\ufeff", "").encode()
                elif decoder.getstate()[0] or not block.isascii():
                    for start in range(0, len(block) + 1, _PART_BYTES):  # only to find errors
                        decoder.decode(block[start : start + _PART_BYTES])
                    decoder.decode(b"", is_last)
                    if b"\xef" in block:  # files that were joined have a byte-order mark each
                        block = block.replace(codecs.BOM_UTF8, b"")
                yield block, is_last
                block = stream.read(PIECE_BYTES)

    def _member(self, raw: IO[bytes]) -> IO[bytes]:
        return zipfile.ZipFile(raw).open(self.members[0]) if self.members else raw

    def _detected(self, block: bytes) -> str:
        if block.isascii() and b"\0" not in block:  # so plain files never wait for the import
            return "utf-8"
        import chardet

        enough = len(block) if block[:_PART_BYTES].isascii() else 2 * _PART_BYTES
        found = chardet.detect(block, max_bytes=enough, include_encodings=_ENCODINGS)
        if not found["encoding"]:
            kind = _NOT_READ.get(Path(self.name).suffix.lower(), found["mime_type"])
            raise InputError(
                f"{self.name} is a binary file ({kind}), which itemsift does not read. "
                "Save it as CSV, Parquet or an Excel workbook."
            )
        return found["encoding"]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except LookupError:
            raise InputError(f"There is no encoding named {self.encoding!r}.") from None
        except UnicodeError:
            raise InputError(
                f"{self.name} is not valid {self.encoding} text. Pass encoding=."
            ) from None
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise InputError(f"{self.name} is damaged or cut short: {error}") from None


def _last_line_end(text: bytes) -> int:
    """Just past the last line end, or a slightly earlier one if that is inside quotes."""
    cut = last = text.rfind(b"\n") + 1
    quotes = text.count(b'"', 0, cut) if b'"' in text else 0
    while quotes % 2 and cut > max(0, last - _PART_BYTES):
        earlier = text.rfind(b"\n", 0, cut - 1) + 1
        quotes -= text.count(b'"', earlier, cut)
        cut = earlier
    return last if quotes % 2 else cut
