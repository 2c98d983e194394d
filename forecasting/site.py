"""A site: one load series with its place and unit."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from forecasting.errors import InputError


def named_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"Unknown time zone {name!r}. Use a name such as Europe/Berlin.") from None


@dataclass(frozen=True)
class Site:
    """`country` and `subdivision` are ISO 3166 codes, and choose the public holidays."""

    name: str
    timezone: str
    country: str | None = None
    subdivision: str | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        if self.subdivision and not self.country:
            raise InputError(f"The subdivision {self.subdivision!r} needs a country. Give one, such as DE.")
        named_zone(self.timezone)

    @property
    def is_energy(self) -> bool:
        """Energy per interval adds up over a longer step; power is averaged."""
        return (self.unit or "").lower().endswith(("wh", "vah", "varh"))
