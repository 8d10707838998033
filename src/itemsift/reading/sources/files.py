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

from itemsift.errors import InputError
from itemsift.reading.options import MAX_LINE_BYTES
from itemsift.runtime.budget import check_limits

PIECE_BYTES = 30 << 20  # small enough for malloc to reuse, which saves page faults
_PART_BYTES = 1 << 16
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_NO_FILE = re.compile("/$|^__MACOSX")
_ENDING = re.compile(r"\.(\w+)\s*(?:\.(?:gz|bz2|xz|zst))?$")
_BOM = "\ufeff"  # files that were joined have one each
_LONE_RETURN = re.compile(rb"\r(?!\r*(?:\n|\Z))")


@dataclass
class File:
    """Content that can be read again: small files and streams are kept in memory."""

    name: str
    content: bytes | Path
    encoding: str | None = None  # as given, or as found once text has been read
    members: Sequence[str] = ()  # the files in a zip archive, once it has been opened

    @classmethod
    def of(cls, source: Any, encoding: str | None) -> File:
        """From a path, `-` for standard input, or an open file."""
        try:
            b"a".decode(encoding or "utf-8", "ignore")
        except (LookupError, ValueError):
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
            with self._raw() as raw:
                start = raw.read(64)
                raw.seek(0)
                if start.isascii() and 0 not in start:  # plain text need not wait for the imports
                    yield raw
                    return
                from xopen import xopen

                if start.startswith(b"PK") and 0 in start:
                    archive = ZipFile(raw)
                    self.members = [x for x in archive.namelist() if not _NO_FILE.search(x)]
                inner = archive.open(self.members[0]) if len(self.members) == 1 else raw
                inner.seek(0)
                yield xopen(inner, "rb", threads=0)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each decompressor has errors of its own
            raise InputError(f"{self.name} is damaged or cut short: {error}") from None

    def _raw(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        return open(os.open(self.content, _READ_BYTES), "rb")  # xopen would go by a name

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
        if 0 not in head and (is_utf8 or self.encoding):
            return None
        import chardet

        found = chardet.detect(head)
        encoding = codecs.lookup(self.encoding or found["encoding"] or "ascii").name
        if encoding.startswith(("utf-16", "utf-32")) and "\0" not in head.decode(
            encoding, "ignore"
        ):
            self.encoding = encoding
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
            if 0 in block:
                raise self.not_text()
            text = rest + block
            if text.find(b"\r", 0, _PART_BYTES) >= 0 and _LONE_RETURN.search(text, 0, _PART_BYTES):
                text = _LONE_RETURN.sub(b"\n", text)
            if len(text) > MAX_LINE_BYTES and text.find(b"\n", 0, MAX_LINE_BYTES + 1) < 0:
                limit = f"{MAX_LINE_BYTES >> 20} MiB"
                raise InputError(f"{self.name} has a line longer than {limit}, which is the limit.")
            if is_last:
                yield (text if text.endswith(b"\n") else text + b"\n"), True
            elif cut := text.rfind(b"\n") + 1:
                yield text[:cut], False
            rest = text[text.rfind(b"\n") + 1 :]

    def _utf8_blocks(self) -> Iterator[tuple[bytes, bool]]:
        """Text is UTF-8, unless an encoding is given or the first block is not valid."""
        encoding = codecs.lookup(self.encoding or "utf-8").name
        decoder, is_last = codecs.getincrementaldecoder(encoding)(), False
        with self.opened() as stream:
            while not is_last:
                block = stream.read(PIECE_BYTES)
                is_last = len(block) < PIECE_BYTES
                try:
                    if encoding != "utf-8":
                        block = decoder.decode(block, is_last).replace(_BOM, "").encode()
                    elif decoder.getstate()[0] or not block.isascii():
                        has_marks = _BOM in decoder.decode(block, is_last)
                        block = block.replace(_BOM.encode(), b"") if has_marks else block
                except UnicodeError:
                    if self.encoding:
                        cause = f"is not valid {encoding} text"
                        raise InputError(f"{self.name} {cause}. Pass encoding=.") from None
                    from itemsift.reading.sources.code_pages import code_page

                    self.encoding = code_page(self.name, block)
                    yield from self._utf8_blocks()
                    return
                self.encoding = encoding
                yield block, is_last
