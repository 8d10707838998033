"""Files, frames and Python objects, as sheets or straight as baskets."""
