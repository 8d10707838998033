"""From files, frames and lists to records of items."""

from itemsift.reading.entry import as_dataset, read, read_with

__all__ = ["as_dataset", "read", "read_with"]
