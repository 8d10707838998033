"""One folder for each question that can be asked of the data."""
