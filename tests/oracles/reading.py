"""What a data set holds, in plain Python."""


def covers_of(baskets):
    """For each item, the numbers of the baskets that hold it."""
    covers = {}
    for number, basket in enumerate(baskets):
        for item in set(basket):
            covers.setdefault(item, []).append(number)
    return covers


def baskets_in(text, sep):
    """The baskets of unquoted text."""
    baskets = [[cell.strip(" \t\r") for cell in line.split(sep)] for line in text.split("\n")]
    return [[item for item in basket if item] for basket in baskets if any(basket)]


def held_by(data):
    """The same as `covers_of`, from a data set."""
    assert len(set(data.labels)) == len(data.labels)
    return dict(zip(data.labels, data.covers.to_lists(), strict=True))
