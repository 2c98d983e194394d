"""What `forecast` and `backtest` share: their options, what they say they assumed, and their outputs."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from forecasting.errors import InputError
from orchestration.reading_options import add_reading_options, reading_from, refuse_overwriting_inputs
from orchestration.table_output import output_path, write_table
from orchestration.track_options import add_track_options, track_from

if TYPE_CHECKING:
    import pandas as pd

    from forecasting.one_off import Study
    from forecasting.recipes import Recipe
    from forecasting.site_runs import SiteResult

_PICTURES = (".png", ".svg", ".pdf")


def add_study_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a file of load readings")
    parser.add_argument("--out", metavar="F", type=output_path, help="write the forecasts, as .csv or .parquet")
    parser.add_argument("--plot", metavar="F", type=_picture_path, help="draw them, as .png, .svg or .pdf")
    parser.add_argument("--joint", action="store_true", help="learn the file's sites together, in models that can")
    add_track_options(parser)
    add_reading_options(parser)


def study_from(arguments: argparse.Namespace) -> "Study":
    """Reads the files, and prints how they were understood."""
    from forecasting.one_off import Study
    from forecasting.sources import read_documents, read_inputs, read_load

    refuse_overwriting_inputs(arguments)
    track, reading = track_from(arguments), reading_from(arguments)
    load = read_load(arguments.file, reading)
    local = reading.for_companions(load.reading.timezone)
    weather = read_inputs(arguments.weather, local) if arguments.weather else None
    text = read_documents(arguments.text, local) if arguments.text else None
    print(
        *filter(None, [load.describe(), weather and weather.describe(), text and text.describe()]),
        "",
        sep="\n\n",
        end="",
    )
    return Study.of(load, track, arguments.country, arguments.subdivision, weather, text)


def print_assumptions(study: "Study", origins: "pd.DatetimeIndex") -> None:
    track, site = study.track, study.histories[0].site
    first, last = (f"{origin:%Y-%m-%d %H:%M}" for origin in origins.tz_convert(study.timezone)[[0, -1]])
    print(f"Track: {track.horizon} at {track.step}, issued at {track.issue_time}, readings {track.delay} late.")
    print(f"Holidays: {' '.join(filter(None, [site.country, site.subdivision])) or 'none; --country adds them'}.")
    print(
        f"Origin: {first}" if len(origins) == 1 else f"{len(origins)} origins: {first} to {last}",
        f"({study.timezone}).",
    )
    if study.caveat:
        print(study.caveat)


def jointly(recipes: Sequence["Recipe"], study: "Study") -> list["Recipe"]:
    """Those with a sequence network learn all sites together."""
    from forecasting.recipes.names import NETWORKS

    able = [recipe for recipe in recipes if NETWORKS.keys() & recipe.members]
    if not able:
        raise InputError("--joint needs a model with a sequence network, such as ceemdan-vmd-transformer-lstm.")
    sites = tuple(history.site.name for history in study.histories)
    return [replace(recipe, joint=sites) if recipe in able else recipe for recipe in recipes]


def forecasts_of(study: "Study", results: Sequence["SiteResult"]) -> "pd.DataFrame":
    """Prints which inputs each model uses."""
    for note in (note for result in results for note in result.notes):
        print(note)
    return study.rows_of(results)


def write_outputs(arguments: argparse.Namespace, study: "Study", forecasts: "pd.DataFrame") -> None:
    from forecasting.evaluation.rolling import CONTEXT_COLUMNS

    if arguments.out:
        write_table(forecasts.drop(columns=CONTEXT_COLUMNS), arguments.out)
        print(f"Wrote {len(forecasts):,} rows to {arguments.out}.")
    if arguments.plot:
        from forecasting.evaluation.plots import fan_chart

        fan_chart(forecasts, study.timezone, study.histories[0].site.unit).savefig(arguments.plot)
        print(f"Drew {arguments.plot}.")


def print_statuses(forecasts: "pd.DataFrame") -> None:
    marked = forecasts[forecasts["status"] != "ok"].groupby(["site", "status"], sort=False)["reason"]
    for (site, status), reasons in marked:
        print(f"{site}: {len(reasons):,} rows are {status}: {reasons.mode().iloc[0]}.")


def _picture_path(text: str) -> Path:
    return output_path(text, _PICTURES)
