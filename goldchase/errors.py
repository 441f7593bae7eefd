"""The one error that users see."""


class Refused(Exception):
    """Something cannot be done. Its text is one line: the cause, and the way out."""
