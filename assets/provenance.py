"""What a stored model or forecast records about the code and settings behind it."""

import dataclasses
import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

import forecasting
from forecasting.cleaning import CleaningRules
from forecasting.site import Site
from forecasting.track import Track


@dataclasses.dataclass(frozen=True)
class ForecastSettings:
    """The settings that shape a forecast, beside its model and data."""

    site: Site
    track: Track
    cleaning: CleaningRules

    @staticmethod
    def parse(stored: dict[str, Any]) -> "ForecastSettings":
        return TypeAdapter(ForecastSettings).validate_python(stored)


@cache
def code_version() -> str:
    """The hash tells apart two states of one version, as in a checkout or an install from git."""
    digest = hashlib.sha256()
    for source in sorted(Path(forecasting.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return f"{version('wattcast')}+{digest.hexdigest()[:8]}"


def to_json(value: Any) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.item() if hasattr(value, "item") else str(value)
