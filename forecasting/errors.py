"""Errors that are the user's to fix. Anything else that is raised is a bug."""


class InputError(ValueError):
    """Bad data or settings. The message names the place, the cause and the remedy."""


class TooLittleHistoryError(InputError):
    """A site has too few usable readings for what was asked of it."""
