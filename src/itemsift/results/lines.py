"""Many lines of text, put together from few distinct parts."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Bytes, Int32s, Ints
from itemsift.kernels.csr import CSR
from itemsift.results.kernels import STRIDE, Texts, gather_text, number_rows


class Choice(NamedTuple):
    """A field that is, in each line, one of some texts. `data` holds them end to end."""

    data: bytes | memoryview
    lengths: Ints
    picks: NDArray[Any] | int = 0  # by line, or the same for all

    @classmethod
    def of(cls, texts: Iterable[str], picks: NDArray[Any] | int = 0) -> Choice:
        encoded = [text.encode() for text in texts]
        return cls(b"".join(encoded), np.fromiter(map(len, encoded), np.int64), picks)


Field = Choice | CSR  # a CSR gives each line a list of names


class LineJoiner:
    """Writes lines, whose lists are positions in `names` with a `separator` between them."""

    def __init__(self, names: Iterable[str], separator: str = ", ", *, trim: bool = False) -> None:
        """With `trim`, each line loses its final spaces and gains a newline."""
        self._names = _texts([Choice.of(name + separator for name in names)])
        self._style, self._line_bytes = (len(separator), trim), 120
        self._known: tuple[list[Choice], Texts] = [], _texts([])
        self._spare = deque[Bytes]()

    def __call__(self, fields: Sequence[Field], n_lines: int) -> memoryview:
        picks, n_texts, n_lists = np.empty((len(fields), n_lines), np.int32), 0, 0
        for field, column in zip(fields, picks, strict=True):
            if isinstance(field, CSR):
                column[:] = np.arange(~n_lists, ~(n_lists + n_lines), -1, dtype=np.int32)
                n_lists += n_lines
            else:
                np.add(field.picks, np.int32(n_texts), out=column, casting="unsafe")
                n_texts += len(field.lengths)
        texts = self._texts([field for field in fields if isinstance(field, Choice)])
        lists = [field for field in fields if isinstance(field, CSR)]
        stacked = lists[0] if len(lists) == 1 else CSR.stack(lists)
        try:
            output = self._spare.pop()
        except IndexError:
            output = np.empty(self._line_bytes * n_lines, np.uint8)
        gather = partial(gather_text, picks, texts, stacked, self._names, *self._style)
        while (length := gather(output)) + STRIDE >= len(output):
            output = np.empty(2 * (length + STRIDE), np.uint8)
        self._line_bytes = 2 * length // (n_lines + 1)
        return output.data[:length]

    def recycle(self, lines: memoryview) -> None:
        """Take back lines that have been written. New memory costs as much as filling it."""
        self._spare.append(np.asarray(lines.obj))

    def _texts(self, choices: list[Choice]) -> Texts:
        """Those of the last call, if they are the same."""
        known, texts = self._known
        if list(map(_identity, known)) != list(map(_identity, choices)):
            self._known = choices, (texts := _texts(choices))
        return texts


def _identity(choice: Choice) -> tuple[int, int]:
    return id(choice.data), id(choice.lengths)


def distinct_rows(columns: Sequence[NDArray[Any]]) -> tuple[Int32s, Int32s]:
    """Some rows, and for each row which of them it equals. Only numbers are compared."""
    n_rows = len(columns[0])
    if any(column.dtype.kind not in "biuf" for column in columns):
        return np.arange(n_rows, dtype=np.int32), np.arange(n_rows, dtype=np.int32)
    bits = np.empty((len(columns), n_rows), np.int64)
    for column, target in zip(columns, bits, strict=True):
        target.view(np.float64 if column.dtype.kind == "f" else np.int64)[:] = column
    slots = np.full(1 << (2 * n_rows - 1).bit_length(), -1, np.int32)
    numbers, firsts = np.empty((2, n_rows), np.int32)
    return firsts[: number_rows(bits, slots, numbers, firsts)], numbers


def _texts(choices: Sequence[Choice]) -> Texts:
    lengths = np.concatenate([[0], *(choice.lengths for choice in choices)])
    data = b"".join([*(choice.data for choice in choices), bytes(STRIDE)])
    return Texts(lengths.cumsum(), np.frombuffer(data, np.uint8), int(lengths.max()))
