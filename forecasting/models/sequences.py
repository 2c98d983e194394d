"""Samples as the arrays of a sequence network: `past` (N, T, C), `future` (N, H, F) and the targets."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from forecasting.errors import InputError
from forecasting.features.table import group_of
from forecasting.models.member import Samples
from forecasting.models.splitter import Splitter
from forecasting.models.trailing import trailing_gap
from forecasting.models.trainer import Arrays
from forecasting.windows import Windows

_LIMIT = 8  # standard deviations
_READ_FROM_THE_SEQUENCE = "recent deviation"
_FADES = (0.02, 0.1, 0.4)  # shares of the horizon


class ExtraInputs(Protocol):
    """Further arguments of a network's `forward`, by name, each with origins first. A storable dataclass."""

    def __call__(self, samples: Samples) -> Arrays: ...


@dataclass(frozen=True)
class View:
    """What a network reads, and what it learns besides the site's own gap."""

    splitter: Splitter
    tokens: int
    denoise: int = 0  # read the sum of this many modes in place of the series and its components
    summed: bool = False  # learn each component's future
    extra: ExtraInputs | None = None


@dataclass(frozen=True)
class Sequences:
    """A `View` with the constants that it took from the training samples."""

    view: View
    columns: tuple[str, ...]
    companions: tuple[str, ...]
    gap_centre: float
    gap_size: float
    companion_sizes: tuple[float, ...]
    series: tuple[int, ...] = ()
    past_spread: np.ndarray | float = 1.0
    future_centre: np.ndarray | float = 0.0
    future_spread: np.ndarray | float = 1.0

    @classmethod
    def of(cls, samples: Samples, view: View) -> Self:
        companions, centre = _companions(samples.windows), float(np.nanmedian(samples.gap))
        raw = cls(
            view,
            tuple(name for name in samples.table.columns if group_of(name) != _READ_FROM_THE_SEQUENCE),
            tuple(companions),
            centre,
            _size(samples.gap - centre),
            tuple(_size(trailing_gap(windows, view.splitter.length)[0]) for windows in companions.values()),
        )
        series, future = raw._past(samples), raw._future(samples)[::3]
        spread = np.sqrt(np.square(np.concatenate(series, axis=-1)).mean((0, 1))) + np.float32(0.1)
        # A recursive network continues channel 0 with its own outputs, so that one keeps their unit.
        spread[0] = 1
        return replace(
            raw,
            series=tuple(channels.shape[-1] for channels in series),
            past_spread=spread,
            future_centre=future.mean((0, 1), dtype=np.float64).astype(np.float32),
            future_spread=future.std((0, 1), dtype=np.float64).astype(np.float32) + np.float32(0.05),
        )

    def inputs(self, samples: Samples) -> Arrays:
        past = np.concatenate(self._past(samples), axis=-1) / self.past_spread
        future = (self._future(samples) - self.future_centre) / self.future_spread
        extra = self.view.extra(samples) if self.view.extra else {}
        return {"past": past.clip(-_LIMIT, _LIMIT), "future": future.clip(-_LIMIT, _LIMIT)} | extra

    @property
    def parts(self) -> int:
        decomposition = self.view.splitter.decomposition
        return decomposition.components if decomposition and self.view.summed else 1

    def targets(self, samples: Samples) -> np.ndarray:
        """(N, H, 1 + parts + companions) the gap, the parts that sum to it, and each companion's gap."""
        gap, splitter = (samples.gap - self.gap_centre) / self.gap_size, self.view.splitter
        parts = gap[:, None]
        if splitter.decomposition and self.view.summed:
            # A component's future is read from a window that ends with the targets. Only the loss sees it.
            before = splitter.series(samples.windows)[:, 0] / self._unit(samples)
            window = np.column_stack([before, np.nan_to_num(gap)])[:, -max(splitter.length, 2 * gap.shape[1]) :]
            parts = splitter.decomposition(window)[..., -gap.shape[1] :] + 0 * parts
        others = [
            (windows.target - trailing_gap(windows, 1)[1]) / size
            for windows, size in zip(_companions(samples.windows).values(), self.companion_sizes, strict=True)
        ]
        return np.dstack([gap, *parts.transpose(1, 0, 2), *others]).astype(np.float32)

    def _unit(self, samples: Samples) -> np.ndarray:
        return self.gap_size * samples.table.scale

    def _past(self, samples: Samples) -> list[np.ndarray]:
        """(N, T, channels) for the load, each input and each companion."""
        windows, splitter, unit = samples.windows, self.view.splitter, self._unit(samples)[..., None]
        own = splitter.series(windows) if splitter.arima else trailing_gap(windows, splitter.length)[0][:, None]
        series = [[own / unit], *([source(windows, splitter.length)[:, None]] for source in splitter.inputs)]
        if samples.components is not None and self.view.denoise:
            series[0] = [samples.components[:, : self.view.denoise].sum(1, keepdims=True) / unit]
        elif samples.components is not None:
            centred = (samples.components - samples.components.mean(-1, keepdims=True)) / unit
            decomposed = series if splitter.of == "inputs" else series[:1]
            for channels, components in zip(decomposed, np.split(centred, len(decomposed), axis=1), strict=True):
                channels.append(components)
        present = _companions(windows)
        for name, size in zip(self.companions, self.companion_sizes, strict=True):
            gap = trailing_gap(present[name], splitter.length)[0] if name in present else 0 * own[:, 0]
            series.append([gap[:, None] / size])
        return [pooled(np.concatenate(channels, axis=1), self.view.tokens) for channels in series]

    def _future(self, samples: Samples) -> np.ndarray:
        # The newest readings matter less at every lead, and these let one layer learn how fast.
        leads = np.linspace(0, 1, samples.windows.horizon, endpoint=False)[None]
        fades = {f"fade {share}": np.exp(-leads / share) for share in _FADES}
        return samples.table.extended(fades).matrix((*self.columns, *fades))


def pooled(series: np.ndarray, tokens: int) -> np.ndarray:
    """(N, C, W) to (N, T, C): means over spans that grow with age, so the newest steps keep all their detail."""
    length = series.shape[-1]
    count = min(tokens, length)
    ages = np.maximum(np.geomspace(length, 1, count).round().astype(int), np.arange(count, 0, -1))
    ages = np.minimum(ages, length - np.arange(count))
    means = np.add.reduceat(series, length - ages, axis=-1) / -np.diff(ages, append=0)
    return np.ascontiguousarray(means.transpose(0, 2, 1), dtype=np.float32)


def _companions(windows: Windows) -> dict[str, Windows]:
    site = windows.timeline.site
    for other in (timeline.site for timeline in windows.timeline.companions):
        # A window is cut by local days, so in another zone it would reach past the origin.
        if other.timezone != site.timezone:
            raise InputError(
                f"The sites {site.name!r} ({site.timezone}) and {other.name!r} ({other.timezone}) cannot be learned "
                "together. List only sites of one time zone under joint."
            )
    return {other.timeline.site.name: other for other in windows.companions}


def _size(values: np.ndarray) -> float:
    return float(np.nanmean(np.abs(values), dtype=np.float64)) or 1.0
