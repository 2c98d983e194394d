"""What a project may change about cleaning."""

from dataclasses import dataclass, field
from typing import Literal

from forecasting.errors import InputError


@dataclass(frozen=True)
class CleaningRules:
    """The defaults keep real peaks, shutdowns and negative load."""

    outliers: Literal["spikes", "iqr", "three-sigma", "none"] = field(
        default="spikes",
        metadata={
            "description": "`spikes` flags brief jumps unlike anything the site does, and keeps real peaks. "
            "`iqr` and `three-sigma` flag every reading outside those bounds, real peaks included."
        },
    )
    zeros: Literal["judge", "real", "missing"] = field(
        default="judge",
        metadata={
            "description": "`judge` flags zeros that are brief and unusual for the site. "
            "`missing` suits a source that writes 0 for every lost reading; `real` keeps them all."
        },
    )
    stuck: bool = field(default=True, metadata={"description": "Flag a value that repeats for implausibly long."})
    shutdown_hours: float = field(
        default=20.0,
        metadata={"description": "A stay at zero or at standby load that lasts this long is a shutdown, not a fault."},
    )
    fill_hours: float = field(
        default=2.0,
        metadata={"description": "Faults up to this long are interpolated in `load`; longer ones stay empty."},
    )

    def __post_init__(self) -> None:
        if self.shutdown_hours < 0 or self.fill_hours < 0:
            raise InputError("shutdown_hours and fill_hours cannot be negative.")
