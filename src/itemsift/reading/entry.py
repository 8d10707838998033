"""The way in: decides what a source is and hands it to its reader."""

import gzip
import os
import sys
from collections import defaultdict
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from itemsift.data.dataset import Dataset
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.ragged import Ragged


def read(source: Any, *, sep: str | None = None, threads: int | None = None) -> Transactions:
    """Records of items from a basket file or a list of lists."""
    if isinstance(source, Dataset):
        return source  # type: ignore[return-value]
    if isinstance(source, str | os.PathLike):
        try:
            raw = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from None
        text = (gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw).decode()
        sep = sep or ("," if "," in text else " ")
        lines = filter(str.strip, text.splitlines())
        source = (filter(None, map(str.strip, line.split(sep))) for line in lines)
    baskets = list(map(list, source))
    code_of: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(baskets)), np.int32)
    lengths = np.fromiter(map(len, baskets), np.int64)
    return Transactions.from_rows(Ragged.from_lengths(lengths, codes), list(code_of))


def as_dataset(data: Any, **options: Any) -> Dataset:
    """What a miner was given as `data`, read unless it has been already."""
    return read(data, **options)
