"""Each paper's main ablation table, as recipes that differ from its system in the parts named."""

from dataclasses import dataclass, replace

from forecasting.recipes import Recipe, find_recipe
from forecasting.recipes.papers import ARIMA_LSTM, ARIMA_NARX, INFORMER_BIGRU, TCN_IGRU, TRANSFORMER_LSTM
from forecasting.recipes.split import Split


@dataclass(frozen=True)
class Case:
    """A series, and the first local day of its summer and winter blocks."""

    name: str
    step: str
    timezone: str
    country: str
    summer: str
    winter: str
    subdivision: str | None = None


@dataclass(frozen=True)
class Ablation:
    system: Recipe
    cases: tuple[Case, ...]
    step: str | None  # None for the case's own
    horizon: str
    variants: dict[str, Recipe]
    training_days: int = 365


# No setting was chosen on these dates.
CHINA = Case("china-region", "15min", "Asia/Shanghai", "CN", summer="2021-07-19", winter="2020-12-07")
QUEENSLAND = Case("queensland", "30min", "Australia/Brisbane", "AU", "2023-12-04", "2023-06-26", "QLD")
STEEL = Case("steel", "15min", "Asia/Seoul", "KR", summer="2018-07-02", winter="2018-12-03")
VICTORIA = Case("victoria", "30min", "Australia/Melbourne", "AU", "2014-01-13", "2014-06-02", "VIC")


def _on_arima(system: Recipe, network: str) -> dict[str, Recipe]:
    return {
        "without CEEMD": replace(system, decomposition=None),
        f"{network} alone": replace(system, decomposition=None, split=Split()),
        "ARIMA alone": find_recipe("arima"),
    }


_VMD_ONLY = replace(INFORMER_BIGRU, decomposition="vmd")
_UNSCREENED = replace(TCN_IGRU, selector="all", error_compensation=False)
_UNTUNED = replace(_UNSCREENED, oversampling=False, split=Split("inputs"))

ABLATIONS = (
    Ablation(
        INFORMER_BIGRU,
        (CHINA,),
        None,
        "6d",
        {
            "VMD, Informer and BiGRU": _VMD_ONLY,
            "VMD and BiGRU": replace(_VMD_ONLY, members=("bigru",)),
            "BiGRU": find_recipe("bigru"),
            "without decomposition": replace(INFORMER_BIGRU, decomposition=None),
        },
    ),
    Ablation(ARIMA_NARX, (CHINA, QUEENSLAND), None, "24h", _on_arima(ARIMA_NARX, "NARX")),
    Ablation(ARIMA_LSTM, (CHINA, QUEENSLAND), "1d", "14d", _on_arima(ARIMA_LSTM, "LSTM"), training_days=1_100),
    Ablation(
        TRANSFORMER_LSTM,
        (STEEL,),
        None,
        "24h",
        {
            name: replace(TRANSFORMER_LSTM, members=(name,))
            for name in (
                "transformer-then-lstm",
                "lstm-then-transformer",
                "transformer",
                "cnn-bilstm-attention",
                "cnn-bigru-attention",
            )
        }
        | {"without decomposition": replace(TRANSFORMER_LSTM, decomposition=None)},
    ),
    Ablation(
        TCN_IGRU,
        (VICTORIA,),
        "1h",
        "24h",
        {
            "without screening and compensation": _UNSCREENED,
            "and without SyMProD": replace(_UNSCREENED, oversampling=False),
            "VMD, TCN and GRU": replace(_UNTUNED, members=("tcn-gru",)),
            "VMD and GRU": replace(_UNTUNED, members=("gru",)),
            "without decomposition": replace(TCN_IGRU, decomposition=None),
            **{name: find_recipe(name.lower()) for name in ("LSTM", "LightGBM", "LSSVM")},
        },
    ),
)
