"""What pairstream raises. A call that raises one of these has changed nothing."""


class Error(Exception):
    """The base of the others."""


class InvalidInput(Error, ValueError):
    """A row or argument that cannot be used: a wrong shape, dtype or column, an infinite value."""


class InvalidOptions(Error, ValueError):
    """An option that is unknown or outside its range, or that rules out what was asked for."""


class InvalidState(Error, ValueError):
    """Saved bytes that are truncated, corrupt, not a checkpoint, too new or of another kind."""


class IoError(Error, OSError):
    """A checkpoint file that cannot be read, written or locked."""
