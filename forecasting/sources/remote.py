"""What is shared by the sources that live on a server."""

import os

from forecasting.errors import InputError


class SourceUnavailableError(InputError):
    """A database or service cannot be reached just now. The same call may work later."""


def secret_from(variable: str, what: str) -> str:
    if secret := os.environ.get(variable, "").strip():
        return secret
    raise InputError(f"The environment variable {variable} is not set. Set it to {what}.")
