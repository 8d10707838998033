"""Signals that unwind the main thread. In any other thread these blocks do nothing."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any

_KNOCK_EVERY = 0.1  # seconds


class _Terminated(BaseException):
    pass


@contextmanager
def handling(number: int, handler: Callable[..., None], instead_of: Any) -> Iterator[bool]:
    """Take a signal over for the block, unless the program has a use for it. Says if it did."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(number) is not instead_of:
        yield False
        return
    signal.signal(number, handler)
    try:
        yield True
    finally:
        signal.signal(number, instead_of)


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """SIGTERM and SIGHUP still end the process, but only once the block has cleaned up."""
    received: list[int] = []

    def unwind(number: int, _: Any) -> None:
        received.append(number)
        if len(received) == 1:
            raise _Terminated

    try:
        with ExitStack() as handlers:
            for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
                handlers.enter_context(handling(getattr(signal, name), unwind, signal.SIG_DFL))
            yield
    finally:
        if received:
            signal.raise_signal(received[0])
            raise SystemExit(128 + received[0])  # the first process of a container outlives it


@contextmanager
def breaking_in(is_due: Callable[[], bool], error: type[BaseException]) -> Iterator[None]:
    """Raise `error` in the block once it is due, as Ctrl-C would: even in a wait for a pipe."""
    if not hasattr(signal, "pthread_kill"):
        yield
        return
    done, imports = threading.Event(), _n_imports(sys._getframe())

    def break_in(_: int, frame: FrameType | None) -> None:
        # Neither cleaning up nor an import, whose library would be left unusable, is cut short.
        is_delicate = isinstance(sys.exception(), error) or _n_imports(frame) > imports
        if not done.is_set() and is_due() and not is_delicate:
            raise error

    def knock(thread: int) -> None:
        while not done.wait(_KNOCK_EVERY):
            if is_due():
                signal.pthread_kill(thread, signal.SIGURG)  # which is harmless if it comes late

    with handling(signal.SIGURG, break_in, signal.SIG_DFL) as is_handled:
        try:
            if is_handled:
                threading.Thread(target=knock, args=[threading.get_ident()], daemon=True).start()
            yield
        finally:
            done.set()


def _n_imports(frame: FrameType | None) -> int:
    names = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
    return sum(name.startswith("<frozen importlib") for name in names)
