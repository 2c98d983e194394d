"""The trailing series that networks, ARIMA and decompositions read: (N, W), finite, cut by `Windows` alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecasting.features.apparent_temperature import apparent_temperature
from forecasting.features.profiles import Profiles, mean_of, or_else
from forecasting.windows import Windows


def period_of(windows: Windows) -> int:
    """Steps in a day or, for longer steps, in a week or a year."""
    return windows.grid.cycle if windows.grid.cycle > 1 else windows.grid.season


def window_length(windows: Windows, periods: int) -> int:
    """W"""
    return min(windows.seen, periods * period_of(windows))


def trailing_load(windows: Windows, length: int) -> np.ndarray:
    """The newest readings of each origin, with gaps filled from that origin's own earlier days."""
    trailing = windows.load[:, windows.seen - length : windows.seen]
    if np.isnan(trailing).any():
        trailing = or_else(trailing, _usual(Profiles(windows), length)[:, :length])
        trailing = or_else(trailing, np.nan_to_num(mean_of(windows.load)))
    return trailing


def trailing_gap(windows: Windows, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The newest readings less the usual load of their day, 0 where one is missing; and (N, H) the usual load ahead."""
    profiles = Profiles(windows)
    usual = _usual(profiles, length)
    gap = profiles.load[:, windows.seen - length : windows.seen] - usual[:, :length]
    return np.nan_to_num(gap), usual[:, -windows.horizon :]


def _usual(profiles: Profiles, length: int) -> np.ndarray:
    return profiles.usual(profiles.load, profiles.weights, profiles.windows.seen - length)


@dataclass(frozen=True)
class InputSeries:
    """One standardised input or, with three names, the apparent temperature of temperature, humidity and wind."""

    names: tuple[str, ...]
    known: bool
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, windows: Windows, names: tuple[str, ...]) -> Self:
        known = all(windows.inputs[name].known for name in names)
        values = cls(names, known)._raw(windows, window_length(windows, 1))
        values = values[~np.isnan(values)].astype(np.float64)
        return cls(names, known, float(values.mean()), float(values.std()) or 1.0) if len(values) else cls(names, known)

    def __call__(self, windows: Windows, length: int) -> np.ndarray:
        """A known input runs to the end of the horizon."""
        values = (self._raw(windows, length) - self.centre) / self.spread
        return or_else(values, np.nan_to_num(mean_of(values))).astype(np.float32)

    def _raw(self, windows: Windows, length: int) -> np.ndarray:
        end = windows.lookback + windows.horizon if self.known else windows.seen
        parts = [windows.input(name)[:, end - length : end] for name in self.names]
        return parts[0] if len(parts) == 1 else apparent_temperature(*parts)


def input_series(windows: Windows, kept: tuple[str, ...], felt: tuple[str, ...]) -> tuple[InputSeries, ...]:
    """The kept inputs. Where all three of `felt` are among them, they become one series."""
    kept = tuple(name for name in kept if name in windows.inputs)  # text is kept too, but is no series
    names: list[tuple[str, ...]] = [(name,) for name in kept]
    if felt and set(felt) <= set(kept):
        names = [felt, *((name,) for name in kept if name not in felt)]
    return tuple(InputSeries.of(windows, group) for group in names)
