"""From files, frames and lists to records of items."""
