"""The systems of four papers, and the baselines that they were compared with. docs/papers.md lists the departures."""

from dataclasses import replace

from forecasting.models.sizes import Sizes
from forecasting.recipes.recipe import Recipe
from forecasting.recipes.split import Split

INFORMER_BIGRU = Recipe(
    "stl-vmd-informer-bigru",
    ("informer-bigru",),
    "MIC, STL and lemming-tuned VMD; an Informer beside a BiGRU",
    decomposition="stl-vmd",
    split=Split(tuner="lemmings"),
)
ARIMA_NARX = Recipe(
    "arima-ceemd-narx",
    ("narx",),
    "ARIMA, plus a NARX on the CEEMD modes of its residuals",
    decomposition="ceemd",
    split=Split("residuals", modes=9, trials=4, denoise=7),
    sizes=Sizes(hidden=30),
    retune=True,
)
ARIMA_LSTM = replace(
    ARIMA_NARX,
    name="arima-ceemd-lstm",
    members=("recursive-lstm",),
    description="ARIMA, plus an LSTM on the CEEMD modes of its residuals",
    sizes=Sizes(),
)
TRANSFORMER_LSTM = Recipe(
    "ceemdan-vmd-transformer-lstm",
    ("transformer-beside-lstm",),
    "Spearman, CEEMDAN and VMD; a Transformer beside an LSTM forecasts each component",
    selector="spearman",
    decomposition="ceemdan-vmd",
    split=Split("gap", periods=4, modes=2, summed=True),
    levels=(0.05, 0.95),
)
TCN_IGRU = Recipe(
    "woa-vmd-tcn-igru",
    ("tcn-igru",),
    "Kernel PCA, whale-tuned VMD, TCN and shared-layer GRUs, with SyMProD and error compensation",
    selector="kernel-pca",
    decomposition="vmd",
    split=Split("inputs", tuner="whales"),
    sizes=Sizes(hidden=16),
    oversampling=True,
    error_compensation=True,
    apparent_temperature=True,
)

_EVERY_STEP = 5_000
_LARGE = Sizes(tokens=_EVERY_STEP, blocks=_EVERY_STEP, updates=2_000, batch_size=32, learning_rate=1e-3)


def _at_paper_size(recipe: Recipe, split: Split, sizes: Sizes) -> Recipe:
    description = f"{recipe.name} at its paper's sizes: slow without a GPU"
    return replace(recipe, name=f"{recipe.name}-paper", description=description, split=split, sizes=sizes)


_PAPER_SIZES = (
    _at_paper_size(
        INFORMER_BIGRU,
        Split(tuner="lemmings", agents=50, stl_periods=3, stl_seasonal=13),
        replace(_LARGE, width=256, heads=8, hidden=128),
    ),
    _at_paper_size(ARIMA_NARX, replace(ARIMA_NARX.split, trials=50), replace(_LARGE, hidden=30, delays=5)),
    _at_paper_size(
        ARIMA_LSTM, replace(ARIMA_LSTM.split, trials=50), replace(_LARGE, hidden=250, tokens=30, updates=500)
    ),
    _at_paper_size(
        TRANSFORMER_LSTM,
        replace(TRANSFORMER_LSTM.split, trials=500, noise=0.2),
        replace(_LARGE, width=256, heads=8, hidden=128, dropout=0.3),
    ),
    _at_paper_size(TCN_IGRU, replace(TCN_IGRU.split, agents=50), replace(_LARGE, hidden=128, learning_rate=0.01)),
)

_BASELINES = (
    Recipe("gru", ("gru",), "A GRU"),
    Recipe("bigru", ("bigru",), "A GRU in both directions"),
    Recipe("lstm", ("lstm",), "An LSTM"),
    Recipe("narx", ("narx",), "A NARX network, run recursively", sizes=ARIMA_NARX.sizes),
    Recipe("informer", ("informer",), "An Informer"),
    Recipe("transformer", ("transformer",), "A Transformer encoder"),
    Recipe("transformer-then-lstm", ("transformer-then-lstm",), "A Transformer, then an LSTM"),
    Recipe("lstm-then-transformer", ("lstm-then-transformer",), "An LSTM, then a Transformer"),
    Recipe("cnn-bilstm-attention", ("cnn-bilstm-attention",), "A convolution, a BiLSTM and attention"),
    Recipe("cnn-bigru-attention", ("cnn-bigru-attention",), "A convolution, a BiGRU and attention"),
    Recipe("arima", ("arima",), "ARIMA on the gap to the usual load, its order chosen from the data", selector="none"),
    Recipe(
        "eemd-arima",
        ("arima",),
        "An ARIMA for each EEMD mode, summed",
        selector="none",
        decomposition="eemd",
        split=Split("gap", summed=True),
    ),
    Recipe("lightgbm", ("trees",), "Gradient-boosted trees"),
    Recipe("lssvm", ("kernel-ridge",), "A least-squares support vector machine (kernel ridge)"),
)

SYSTEMS = (INFORMER_BIGRU, ARIMA_NARX, ARIMA_LSTM, TRANSFORMER_LSTM, TCN_IGRU)
PAPER_RECIPES = (*SYSTEMS, *_PAPER_SIZES, *_BASELINES)
