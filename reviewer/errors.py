"""The one error that users are meant to read."""


class ReviewerError(Exception):
    """A cause that the user can act on, in one line. The command exits 2 with it and the app shows it."""
