"""Write a first wattcast.toml: what is set, each key with its meaning, and examples of what else can be."""

from collections.abc import Iterable, Iterator
from dataclasses import fields

import tomlkit
from pydantic import BaseModel

from assets.settings.root import Settings
from forecasting.track import WEEK_MINUTES

_HEADER = "# A Wattcast project. Every key is listed in Wattcast's docs/settings.md.\n"
_EXAMPLES = """
# More that can be set, by removing the # marks:
#
# [[weather]]
# open_meteo = { latitude = 52.52, longitude = 13.42 }
#
# [[plans]]
# files = "plans/*.csv"
#
# [groups]
# park = ["mill", "furnace"]
#
# [sites.mill]
# aliases = [{ meter = "MILL_OLD", end = 2024-03-01 }]
# multipliers = [{ start = 2024-06-01, factor = 1000 }]
# excluded = [{ start = 2024-08-05, end = 2024-08-12 }]
#
# [training]
# recipe = "fast"
#
# [[recipes]]
# name = "my-gru"
# members = ["gru"]
"""


def settings_text(settings: Settings) -> str:
    lines = [_HEADER, *_keys(settings, ("timezone", "country", "subdivision"))]
    for section in ("load", "weather", "text"):
        for source in getattr(settings, section):
            given = [name for name in type(source).model_fields if name in source.model_fields_set]
            lines += [f"\n[[{section}]]", *_keys(source, sorted(given, key=lambda name: name != "files"))]
    for track in settings.tracks:
        lines.append("\n[[tracks]]")
        weekly = track.step_span is not None and track.step_span.minutes == WEEK_MINUTES
        for field in fields(track):
            if (value := getattr(track, field.name)) is not None and (weekly or field.name != "week_start"):
                lines.append(_line(field.name, value, field.metadata.get("description")))
    return "\n".join(lines) + "\n" + _EXAMPLES


def _keys(table: BaseModel, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if (value := getattr(table, name)) is not None:
            yield _line(name, value, type(table).model_fields[name].description)


def _line(name: str, value: object, description: str | None) -> str:
    return f"# {description}\n{name} = {tomlkit.item(value).as_string()}"
