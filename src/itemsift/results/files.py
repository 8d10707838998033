"""Writing a file without ever damaging the one that is there."""

import gzip
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from itemsift.errors import InputError
from itemsift.runtime.signals import unwinding_on_termination

FilePath = str | os.PathLike[str]
_MOST_LINKS = 40


def check_writable(path: FilePath) -> None:
    """Refuse a path that `replacing` would fail on, so that no work is done in vain."""
    with explaining_failure(path):
        if (descriptor := _descriptor(path)) is not None:
            os.write(descriptor, b"")
            return
        target = _target(path)
        if not _is_stream(target):
            draft = _draft(target)
            draft.touch(exist_ok=False)
            draft.unlink()


def is_replaced(path: FilePath) -> bool:
    """Whether `replacing` makes a new file, rather than writing to a stream."""
    return _descriptor(path) is None and not _is_stream(_path(path))


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` only if the block ends without an error.

    It is compressed if the name ends in `.gz`.
    """
    with _replacing(path) as file:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield file


@contextmanager
def _replacing(path: FilePath) -> Iterator[BinaryIO]:
    with explaining_failure(path), unwinding_on_termination():
        if (descriptor := _descriptor(path)) is not None:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError, ValueError):
                    stream.flush()
            with open(descriptor, "wb", closefd=False) as file:
                yield file
            return
        target = _target(path)
        if _is_stream(target):
            with target.open("wb") as file:
                yield file
            return
        draft = _draft(target)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"The output must be a path, not a {type(path).__name__}.")
    try:
        if b"\0" not in os.fsencode(path):
            return Path(os.path.expanduser(path))
    except UnicodeError:
        pass
    raise InputError(f"Cannot write {path!r}: no file can have that name.")


def _descriptor(path: FilePath) -> int | None:
    """The open file of this process that a path such as /dev/stdout stands for, if any.

    Opening or replacing such a path would lose what the file holds already.
    """
    link, own = _path(path), rf"(/dev|/proc/{os.getpid()}(/task/\d+)?)/fd/(\d{{1,9}})"
    for _ in range(_MOST_LINKS):
        link = Path(os.path.realpath(link.parent), link.name)
        if match := re.fullmatch(own, str(link)):
            return int(match[3])
        if not link.is_symlink():
            return None
        link = link.parent / link.readlink()
    raise InputError(f"Cannot write {path}: its links go round in a circle.")


def _target(path: FilePath) -> Path:
    """The file that a path stands for, behind any links."""
    target = _path(path)
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.")
    return target if _is_stream(target) else target.resolve()


def _is_stream(target: Path) -> bool:
    """Whether this is a pipe or a device, which is written to and never replaced."""
    return target.exists() and not target.is_file()


def _draft(target: Path) -> Path:
    return target.with_name(f".itemsift-{os.urandom(6).hex()}.tmp")


@contextmanager
def explaining_failure(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
