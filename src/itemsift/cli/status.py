"""The command's exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    DONE = 0  # also when nothing was found
    BAD_INPUT = 2
    LIMITED = 3
    INTERRUPTED = 130

    @classmethod
    def after(cls, stopped_by: str | None) -> Status:
        """The status for a search that ended in this way."""
        if stopped_by is None:
            return cls.DONE
        return cls.INTERRUPTED if stopped_by == "interrupt" else cls.LIMITED
