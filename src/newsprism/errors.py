"""What newsprism raises and warns of."""


class NewsprismError(Exception):
    """The base of every error that newsprism raises on purpose."""


class InputError(NewsprismError, ValueError):
    """An article, file or option cannot be used as it is."""


class NotFound(InputError):
    """A collection has no article, story, feed or tracked query of that name."""


class StorageError(NewsprismError):
    """A collection's file cannot be opened or written."""


class Busy(NewsprismError):
    """A collection's articles are being read again in the background. Try again when that is done."""


class ModelError(NewsprismError):
    """A model is missing, damaged or of the wrong version."""


class SkippedInput(UserWarning):
    """A row or file was left out, and the rest was processed."""
