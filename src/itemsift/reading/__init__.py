"""From files, frames and lists to records of items."""

from itemsift.reading.entry import as_dataset, read

__all__ = ["as_dataset", "read"]
