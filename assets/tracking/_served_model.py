"""The code that MLflow stores with each version, and runs to load it. It is never imported by Wattcast itself."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

from assets.provenance import ForecastSettings
from assets.tracking.serving import predict
from forecasting import storage


class LoadForecaster(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self._model = storage.load(Path(context.artifacts["model"]))
        card = json.loads(Path(context.artifacts["card"]).read_text(encoding="utf-8"))
        self._settings = ForecastSettings.parse(card["settings"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        return predict(self._model, self._settings, model_input, (params or {}).get("origin"))


set_model(LoadForecaster())
