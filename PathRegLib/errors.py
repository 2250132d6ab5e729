"""The ways a job ends without a result. Each message is one sentence meant for the user."""


class PathRegError(Exception):
    """Base of every error that PathReg raises on purpose."""


class InputError(PathRegError):
    """A file or setting cannot be used; the message names it and the cause."""


class AlignmentError(PathRegError):
    """The scans are readable, but could not be aligned or show different things."""


class Cancelled(PathRegError):
    """The caller asked the job to stop."""
