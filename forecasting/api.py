"""`forecast` and `backtest` on data frames."""

import logging
from collections.abc import Sequence
from typing import Any

import pandas as pd

from forecasting.errors import InputError
from forecasting.evaluation.rolling import CONTEXT_COLUMNS
from forecasting.one_off import Study
from forecasting.recipes import Recipe, find_recipe
from forecasting.sources import Reading, documents_from_frame, inputs_from_frame, load_from_frame
from forecasting.track import TRACK_OPTIONS, Track

_OWN_OPTIONS = (*TRACK_OPTIONS, "country", "subdivision", "weather", "text")


def forecast(data: pd.DataFrame, model: str | Recipe = "auto", **options: Any) -> pd.DataFrame:
    """Forecast from where the readings end or, with an `issue_time`, from the latest such time.

    `options` are those of `wattcast forecast`, such as `timezone`, `country`, `known` and `horizon`; `weather`
    and `text` take frames. Returns site, model, origin, time, q10 … q90, status and reason.
    """
    study = _study(data, options)
    study = study if options.get("issue_time") else study.issued_now()
    return study.run(_recipes([model]), study.latest_origin()).drop(columns=CONTEXT_COLUMNS)


def backtest(
    data: pd.DataFrame,
    model: str | Recipe | Sequence[str | Recipe] = "auto",
    start: str | pd.Timestamp | None = None,
    days: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Train on what precedes `start`, then forecast from each origin in `days` days; by default the last 14.

    Returns the columns of `forecast`, with `actual` and what else `accuracy` and `compare_models` need.
    """
    study = _study(data, options)
    if study.caveat:
        logging.getLogger("forecasting").warning(study.caveat)
    models = [model] if isinstance(model, str | Recipe) else model
    return study.run(_recipes(models), study.backtest_origins(start, days))


def _recipes(models: Sequence[str | Recipe]) -> list[Recipe]:
    if not models:
        raise InputError("Name at least one model, such as auto.")
    return list(dict.fromkeys(find_recipe(model) if isinstance(model, str) else model for model in models))


def _study(data: pd.DataFrame, options: dict[str, Any]) -> Study:
    names = dict.fromkeys((*_OWN_OPTIONS, *Reading.model_fields))
    if unknown := [name for name in options if name not in names]:
        raise InputError(f"There is no option {unknown[0]!r}. Choose from: {', '.join(names)}.")
    weather, text = options.get("weather"), options.get("text")
    if not isinstance(data, pd.DataFrame) or not all(
        isinstance(frame, pd.DataFrame | None) for frame in (weather, text)
    ):
        raise InputError("Give the data, weather and text as pandas data frames. The `wattcast` command takes files.")
    given = {name: value for name, value in options.items() if value is not None and name not in _OWN_OPTIONS}
    reading = Reading.of(**given)
    load = load_from_frame(data, reading)
    local = reading.for_companions(load.reading.timezone)
    return Study.of(
        load,
        Track.of(options),
        options.get("country"),
        options.get("subdivision"),
        None if weather is None else inputs_from_frame(weather, local),
        None if text is None else documents_from_frame(text, local),
    )
