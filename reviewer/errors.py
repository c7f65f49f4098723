"""The one error that users are meant to read."""

import os

from reviewer.language import later


class ReviewerError(Exception):
    """A cause that the user can act on, in one line. The command exits 2 with it and the app shows it."""

    def __str__(self) -> str:
        """The very text that was given, so that a `Message` can still be translated."""
        return self.args[0] if len(self.args) == 1 and isinstance(self.args[0], str) else super().__str__()


def cause_of(error: BaseException) -> str | None:
    """What to tell the user, or None for a fault in the program, whose traceback is worth having."""
    if isinstance(error, ReviewerError):
        return printable(str(error))
    if isinstance(error, MemoryError):
        return later("There is not enough memory for this. Free some, or take fewer files at a time.")
    if isinstance(error, OSError) and error.errno:
        place = f"Can't use {error.filename}: " if error.filename else ""
        return printable(f"{place}{os.strerror(error.errno)}. Fix that, and try again.")
    return None


def printable(text: str) -> str:
    """A file name or an argument that is not UTF-8 reaches Python with surrogates, which nothing can encode."""
    escaped = text.encode(errors="backslashreplace").decode()
    return text if escaped == text else escaped
