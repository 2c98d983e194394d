"""Dataclass fields that carry their description and limits, in the form that pydantic reads."""

from dataclasses import field, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from forecasting.errors import InputError

Value = TypeVar("Value")
Decomposed = Literal["load", "gap", "inputs", "residuals"]


def setting(default: Value, description: str, limits: tuple[float, float] | None = None) -> Value:
    bounds = {"ge": limits[0], "le": limits[1]} if limits else {}
    return field(default=default, metadata={"description": description} | bounds)


def check_settings(settings: Any, table: str) -> None:
    for entry in fields(settings):
        value, low, high = getattr(settings, entry.name), entry.metadata.get("ge"), entry.metadata.get("le")
        if low is not None and not low <= value <= high:
            raise InputError(f"{table}.{entry.name} is {value}. Give a value from {low} to {high}.")
        if value is not None and (choices := _choices(entry.type)) and value not in choices:
            raise InputError(f"{table}.{entry.name} is {value!r}. Choose from: {', '.join(choices)}.")


def _choices(kind: Any) -> tuple[str, ...]:
    """The values of a `Literal`, or of an optional one."""
    return next((get_args(part) for part in (kind, *get_args(kind)) if get_origin(part) is Literal), ())
