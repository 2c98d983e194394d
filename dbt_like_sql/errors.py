"""Trouble that is the user's to fix."""


class LakeError(Exception):
    """A bad SQL model or query, a full disk, or a lake of another format. The message names the cause and remedy."""
