"""A file's bytes, and its text in pieces of whole lines."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

lazy import chardet
lazy from xopen import xopen

from itemsift.errors import InputError
from itemsift.reading.options import MAX_LINE_BYTES
from itemsift.runtime.budget import check_limits
lazy from itemsift.reading.sources.code_pages import code_page

PIECE_BYTES = 30 << 20  # small enough for malloc to reuse, which saves page faults
_PART_BYTES = 1 << 16
_CONTEXT_BYTES = 128  # before the first accent, as chardet scores only the start of a text
_NO_FILE = re.compile("/$|^__MACOSX")
_ENDING = re.compile(r"\.(\w+)\s*(?:\.(?:gz|bz2|xz|zst))?$")
_BOM = "\ufeff"  # files that were joined have one each
_LONE_RETURN = re.compile(rb"\r(?!\r*(?:\n|\Z))")


def stream_of(content: bytes | Path) -> IO[bytes]:
    """It has no name, by whose ending xopen would judge it."""
    if isinstance(content, bytes):
        return io.BytesIO(content)
    return open(os.open(content, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb")


@dataclass
class File:
    """Content that can be read again: small files and streams are kept in memory."""

    name: str
    content: bytes | Path
    encoding: str | None = None  # as given, or as found once text has been read
    members: Sequence[str] = ()  # the files in a zip archive, once it has been opened
    is_whole: bool = False  # whether `start`, once it has been read, is the only piece
    _unread: Iterator[bytes] | None = None  # for the first pass to go on with

    @classmethod
    def of(cls, source: Any, encoding: str | None) -> File:
        """From a path, `-` for standard input, or an open file."""
        try:
            b"a".decode(encoding or "utf-8", "ignore")
        except LookupError, ValueError:
            raise InputError(f"There is no encoding named {encoding!r}.") from None
        if hasattr(source, "read"):
            name, content = str(getattr(source, "name", "the stream")), source.read()
            if isinstance(content, str):
                content, encoding = content.encode(errors="replace"), "utf-8"
            return cls(name, content, encoding)
        if source == "-":
            if sys.stdin is None:
                raise InputError("Cannot read the standard input: it is closed.")
            return cls("standard input", sys.stdin.buffer.read(), encoding)
        path = os.path.expanduser(os.fsdecode(source))
        try:
            with open(path, "rb", buffering=0) as raw:
                is_large = os.fstat(raw.fileno()).st_size > PIECE_BYTES
                content = Path(path).absolute() if is_large else raw.readall()
            return cls(os.path.basename(path), content, encoding)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            is_file_name = Path(path).suffix or os.path.exists(path)
            hint = "" if is_file_name else " Text is taken as a file name; baskets go in a list."
            raise InputError(f"Cannot read {str(source)[:200]!r}: {cause}.{hint}") from None

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """The bytes, unpacked. A zip archive of several files stays as it is."""
        try:
            with stream_of(self.content) as raw:
                start = raw.read(64)
                if start.startswith(b"PK") and 0 in start:
                    archive = ZipFile(raw)
                    self.members = [x for x in archive.namelist() if not _NO_FILE.search(x)]
                stream = archive.open(self.members[0]) if len(self.members) == 1 else raw
                stream.seek(0)
                if 0 in start or not start.isascii():  # plain text need not wait for the import
                    stream = xopen(stream, "rb", threads=0)
                yield stream
        except InputError, MemoryError:
            raise
        except Exception as error:  # each library has errors of its own
            raise InputError(f"{self.name} is damaged or cut short: {error}") from None

    def unpacked(self) -> bytes | Path:
        """All the content. A large file that is not compressed is left where it is."""
        with self.opened() as stream:
            is_left = isinstance(self.content, Path) and type(stream) is io.BufferedReader
            return self.content if is_left else stream.read()

    @cached_property
    def binary_kind(self) -> str | None:
        """The media type that chardet finds, unless this is text."""
        with self.opened() as stream:
            head = stream.read(_PART_BYTES)
        is_utf8 = head.isascii() or "\ufffd" not in head.decode(errors="replace")[:-1]
        if 0 not in head and (is_utf8 or self.encoding):  # chardet is slow to load
            return None
        found = chardet.detect(head)
        wide = codecs.lookup(self.encoding or found["encoding"] or "ascii").name
        if wide.startswith(("utf-16", "utf-32")) and "\0" not in head.decode(wide, "ignore"):
            self.encoding = wide
            return None
        return found["mime_type"] if 0 in head or not found["encoding"] else None

    def not_text(self) -> InputError:
        otherwise = f"not {self.encoding}" if self.encoding else "damaged"
        return InputError(f"{self.name} holds a zero byte, so it is binary, or {otherwise}.")

    @property
    def ending(self) -> str:
        """Of the name of what is inside, as `sav` for `a.SAV.gz`."""
        ending = _ENDING.search(self.members[0] if len(self.members) == 1 else self.name)
        return ending[1].lower() if ending else ""

    @cached_property
    def start(self) -> bytes:
        """The first piece."""
        first = next(pieces := self._read_pieces())
        self._unread = None if self.is_whole else chain([first], pieces)
        return first

    def pieces(self) -> Iterator[bytes]:
        """The text as UTF-8, in pieces that end with a line end."""
        unread, self._unread = self._unread, None
        return iter([self.start]) if self.is_whole else unread or self._read_pieces()

    def _read_pieces(self) -> Iterator[bytes]:
        rest = b""
        for block, is_last in self._utf8_blocks():
            check_limits()
            if 0 in block:
                raise self.not_text()
            text = rest + block
            if text.find(b"\r", 0, _PART_BYTES) >= 0 and _LONE_RETURN.search(text, 0, _PART_BYTES):
                text = _LONE_RETURN.sub(b"\n", text)
            if len(text) > MAX_LINE_BYTES and text.find(b"\n", 0, MAX_LINE_BYTES + 1) < 0:
                limit = f"{MAX_LINE_BYTES >> 20} MiB"
                raise InputError(f"{self.name} has a line longer than {limit}, which is the limit.")
            if is_last:
                yield text if text.endswith(b"\n") else text + b"\n"
            elif cut := text.rfind(b"\n") + 1:
                yield text[:cut]
            rest = text[text.rfind(b"\n") + 1 :]

    def _utf8_blocks(self) -> Iterator[tuple[bytes, bool]]:
        """Text is UTF-8, unless an encoding is given or the first block is not valid."""
        encoding = codecs.lookup(self.encoding or "utf-8").name
        decoder, is_last = codecs.getincrementaldecoder(encoding)(), False
        with self.opened() as stream:
            while not is_last:
                block = stream.read(PIECE_BYTES)
                is_last = len(block) < PIECE_BYTES
                self.is_whole = is_last and stream.tell() < PIECE_BYTES
                try:
                    if encoding != "utf-8":
                        block = decoder.decode(block, is_last).replace(_BOM, "").encode()
                    elif decoder.getstate()[0] or not block.isascii():
                        has_marks = _BOM in decoder.decode(block, is_last)
                        block = block.replace(_BOM.encode(), b"") if has_marks else block
                except UnicodeError as error:
                    at = getattr(error, "start", 0)
                    if self.encoding or not block[: block.rfind(b"\n", 0, at) + 1].isascii():
                        cause = f"is not valid {encoding} text"
                        raise InputError(f"{self.name} {cause}. Pass encoding=.") from None
                    part = block[max(at - _CONTEXT_BYTES, 0) : at + _PART_BYTES]
                    self.encoding = code_page(self.name, part)
                    yield from self._utf8_blocks()
                    return
                self.encoding = encoding
                yield block, is_last
