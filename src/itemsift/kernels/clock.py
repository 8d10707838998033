"""The clock of time limits, which stands still while any thread compiles."""

import threading
import time

_lock = threading.Lock()
# The threads that are compiling, the seconds lost so far, and the reading while it stands.
_state = 0, 0.0, 0.0


def now() -> float:
    """Seconds from an arbitrary start."""
    pauses, lost, reading = _state
    return reading if pauses else time.monotonic() - lost


def is_paused() -> bool:
    return _state[0] > 0


def pause() -> None:
    global _state
    with _lock:
        _state = _state[0] + 1, _state[1], now()


def resume() -> None:
    global _state
    with _lock:
        pauses, _, reading = _state
        _state = pauses - 1, time.monotonic() - reading, reading
