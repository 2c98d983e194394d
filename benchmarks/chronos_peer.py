"""Chronos-2 as its users call it: zero-shot, with its whole context and the known inputs as covariates.

    python -m benchmarks.chronos_peer DATA_FOLDER CASE ROWS OUT

Forecasts the sites, origins and times of the parquet file ROWS. It shares no model code with Wattcast.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from chronos import Chronos2Pipeline

from benchmarks.accuracy_case import Case, read_cases
from forecasting.recipes.recipe import DECILES, level_column

CONTEXT = 8_192


def forecast(case: Case, wanted: pd.DataFrame) -> pd.DataFrame:
    pipeline, table = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu"), case.read()
    pd.set_option("future.infer_freq_returns_offset", True)
    frames = []
    for (site, origin), rows in wanted.groupby(["site", "origin"]):
        series = table.loc[site].astype("float32").asfreq(pd.infer_freq(pd.DatetimeIndex(rows["time"])))
        past, future = series[series.index < origin][-CONTEXT:], series.reindex(rows["time"])
        task: dict[str, object] = {"target": past["load"].to_numpy()}
        if case.known:
            for key, part in (("past_covariates", past), ("future_covariates", future)):
                task[key] = {name: part[name].to_numpy() for name in case.known}
        quantiles = pipeline.predict_quantiles([task], len(rows), quantile_levels=list(DECILES))[0][0][0].numpy()
        frames.append(rows.assign(**dict(zip(map(level_column, DECILES), np.sort(quantiles).T, strict=True))))
    return pd.concat(frames)


if __name__ == "__main__":
    folder, name, rows_file, out = sys.argv[1:]
    forecast(read_cases(Path(folder))[name], pd.read_parquet(rows_file, columns=["site", "origin", "time"])).to_parquet(
        out
    )
