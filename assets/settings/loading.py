"""Read wattcast.toml, and say which key is wrong when one is."""

import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from assets.settings.reference import keys_at
from assets.settings.root import Settings
from forecasting.errors import InputError

_MOST_ERRORS = 5


def load_settings(path: Path) -> Settings:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"There is no {path}. Name the project's folder with -p, or make one with `wattcast init`."
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot read the file ({error.strerror}).") from None
    except UnicodeError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}. Correct the TOML there.") from None
    return validate_settings(document, path)


def validate_settings(document: Mapping[str, Any], path: Path) -> Settings:
    try:
        return Settings.model_validate(document)
    except ValidationError as invalid:
        # A list whose only entry is wrong is also reported as too short.
        errors = [error for error in invalid.errors() if error["type"] != "too_short" or not error["input"]]
        raise InputError("\n".join(f"{path}: {_explain(error)}" for error in errors[:_MOST_ERRORS])) from None


def _explain(error: Mapping[str, Any]) -> str:
    """The value is never quoted, since it may be a secret."""
    location = error["loc"]
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = keys_at(location[:-1])
        close = get_close_matches(location[-1], known, n=1)
        message = "no such setting. " + (f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}")
    elif error["type"] == "missing":
        message = "this setting is required. Add it"
    elif error["type"] == "tuple_type" and isinstance(error["input"], dict):
        message = f"this is a list of tables. Write its heading with double brackets, [[{_key(location)}]]"
    elif error["type"] == "tuple_type":
        message = "this is a list. Write it in square brackets"
    else:
        message = error["msg"].removeprefix("Value error, ")
    return (f"{_key(location)}: " if location else "") + message + ("" if message[-1] in ".?" else ".")


def _key(location: Sequence[str | int]) -> str:
    return "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
