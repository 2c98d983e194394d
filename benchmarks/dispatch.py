"""Plan 30 days of the simulated park against real forecasts, then live the same days with and without the plans.

Usage: python -m benchmarks.dispatch [--seed N] [--quantile Q] [--objective peak|cost] [--blind]
       python -m benchmarks.dispatch --parks 1 2 10
"""

import argparse
import resource
import time
from itertools import compress

import numpy as np
import pandas as pd

from forecasting.dispatch.delays import delay_limits
from forecasting.dispatch.forecast_day import first_day, outdoor_temperature
from forecasting.dispatch.furnace import Heat
from forecasting.dispatch.held_heats import with_heats_in_place
from forecasting.dispatch.intervals import Intervals
from forecasting.dispatch.optimiser import optimise
from forecasting.dispatch.plant import Plant
from forecasting.dispatch.problem import Actions, Problem
from forecasting.dispatch.production_plan import bears_on
from forecasting.dispatch.staggering import staggered_delays
from forecasting.history import INPUTS, READINGS, History
from forecasting.issuing import issue_forecast
from forecasting.recipes import find_recipe
from forecasting.recipes.stages import train
from forecasting.site import Site
from forecasting.track import Track
from orchestration.demo.park import COUNTRY, DAY, HOUSEHOLDS, PARK, PLANT, STEP_MINUTES, TIMEZONE, SimulatedPark

TRAINING_DAYS, DAYS, STEPS = 90, 30, 96
FIRST_DAY = pd.Timestamp("2025-01-06", tz=TIMEZONE)


def history_of(park: SimulatedPark, blind: bool) -> History:
    times = park.intervals.times.tz_convert("UTC")
    readings = {"time": times, "reading": park.loads().sum(axis=1).to_numpy(), "flagged": False}
    known = {"temperature": park.temperature_forecast}
    if not blind:
        known["planned_furnace_mw"] = park.planned_furnace_load()
    inputs = pd.DataFrame(known, times).melt(var_name="name", ignore_index=False).reset_index(names="time")
    return History(
        Site(PARK, TIMEZONE, COUNTRY, unit="MW"),
        pd.DataFrame(readings | {"available_at": times + DAY / STEPS}).astype(READINGS),
        inputs.assign(known=True, available_at=pd.Series(pd.NaT, inputs.index, times.dtype)).astype(INPUTS),
    )


def best_staggering(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """The delays of the ordering with the lowest peak, and the loads of all the orderings."""
    nothing, step = problem.no_actions(), problem.plant.delay_step_minutes
    options = [steps * step for steps in staggered_delays(problem, delay_limits(problem))]
    loads = np.array([problem.load_after(Actions(delays, nothing.turned_down, nothing.raises)) for delays in options])
    return options[loads.max(axis=1).argmin()], loads


def measure(plant: Plant, seed: int, quantile: float, blind: bool) -> pd.DataFrame:
    park = SimulatedPark(FIRST_DAY, TRAINING_DAYS + DAYS, seed)
    history, track, count = history_of(park, blind), Track(), park.intervals.count
    origins = park.intervals.times[TRAINING_DAYS * STEPS :: STEPS]
    model = train(find_recipe("fast"), history, track, origins[0].tz_convert("UTC"))
    starts = pd.DatetimeIndex([heat.start for heat in park.heats])
    optimised, staggered = (
        Actions(np.zeros(len(starts)), np.zeros((len(plant.mills), count), bool), np.zeros(count)) for _ in range(2)
    )
    rows = []
    for day, origin in enumerate(origins, start=TRAINING_DAYS):
        forecast = issue_forecast(model, history, track, origin.tz_convert("UTC"))
        intervals, load = first_day(forecast.frame, history.site, quantile)
        near, today = bears_on(starts, plant, intervals), slice(day * STEPS, (day + 1) * STEPS)
        outdoor = outdoor_temperature(forecast.timeline, "temperature", intervals)
        problem, note = with_heats_in_place(Problem(plant, intervals, load, tuple(compress(park.heats, near)), outdoor))
        started = time.perf_counter()
        plan = optimise(problem)
        seconds = time.perf_counter() - started
        delays, orderings = best_staggering(problem)
        staggered.delays[near] += delays
        optimised.delays[near] += plan.actions.delays
        optimised.turned_down[:, today], optimised.raises[today] = plan.actions.turned_down, plan.actions.raises
        rows.append(
            {
                "seconds": seconds,
                "has a note": float(bool(note)),
                "gap %": 100 * plan.gap,
                "variance gap %": 100 * (np.nan if plan.variance_gap is None else plan.variance_gap),
                "peak below best ordering %": cut(orderings.max(axis=1).min(), plan.load.max()),
                "variance below best ordering %": cut(orderings.var(axis=1).min(), plan.load.var()),
                "planned peak cut %": cut(problem.forecast.max(), plan.load.max()),
                "planned variance cut %": cut(problem.forecast.var(), plan.load.var()),
            }
        )
    days, before = pd.DataFrame(rows), lived(park, None)
    for name, actions in ("realised", optimised), ("best ordering's realised", staggered):
        after = lived(park, actions)
        days[f"{name} peak cut %"] = cut(before.max(axis=1), after.max(axis=1))
        days[f"{name} variance cut %"] = cut(before.var(axis=1), after.var(axis=1))
        if tariff := plant.tariff:
            costs = np.array([[tariff.cost(intervals, day) for day in loads] for loads in (before, after)])
            days[f"{name} cost cut %"] = cut(*costs)
    return days


def measure_size(count: int, seed: int) -> dict[str, float]:
    """One day of several parks behind one meter, with its load known."""
    parks = [SimulatedPark(FIRST_DAY, 3, seed + number) for number in range(count)]
    furnaces, mills = (
        {f"{number} {name}": one for number in range(count) for name, one in equipment.items()}
        for equipment in (PLANT.furnaces, PLANT.mills)
    )
    households = HOUSEHOLDS.model_copy(update={"count": count * HOUSEHOLDS.count})
    plant = PLANT.model_copy(update={"furnaces": furnaces, "mills": mills, "households": households})
    heats = [Heat(f"{number} {one.furnace}", one.start) for number, park in enumerate(parks) for one in park.heats]
    intervals, day = Intervals(FIRST_DAY + DAY, STEP_MINUTES, STEPS), slice(STEPS, 2 * STEPS)
    near = bears_on(pd.DatetimeIndex([heat.start for heat in heats]), plant, intervals)
    load = sum(park.loads().sum(axis=1).to_numpy()[day] for park in parks)
    started = time.perf_counter()
    plan = optimise(Problem(plant, intervals, load, tuple(compress(heats, near)), parks[0].temperature[day]))
    return {
        "furnaces": len(furnaces),
        "seconds": time.perf_counter() - started,
        "peak cut %": cut(load.max(), plan.load.max()),
        "gap %": 100 * plan.gap,
        "variance cut %": cut(load.var(), plan.load.var()),
        "MB so far": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
    }


def lived(park: SimulatedPark, actions: Actions | None) -> np.ndarray:
    """Days x intervals."""
    return park.loads(actions).sum(axis=1).to_numpy().reshape(-1, STEPS)[TRAINING_DAYS:]


def cut(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return 100 * (1 - after / before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2025)
    parser.add_argument("--quantile", type=float, default=0.9)
    parser.add_argument("--objective", choices=["peak", "cost"], default="peak")
    parser.add_argument("--blind", action="store_true", help="forecast without the planned furnace load")
    parser.add_argument("--parks", type=int, nargs="+", help="instead, plan one day of so many parks together")
    arguments = parser.parse_args()
    if arguments.parks:
        print(pd.DataFrame(measure_size(count, arguments.seed) for count in arguments.parks).round(2).to_string())
        return
    plant = PLANT.model_copy(update={"objective": arguments.objective})
    days = measure(plant, arguments.seed, arguments.quantile, arguments.blind)
    print(days.agg(["min", "median", "mean", "max"]).T.round(2).to_string())
    print(f"Days with a gap above 1%: {(days['gap %'] > 1).sum()}; in variance: {(days['variance gap %'] > 1).sum()}")


if __name__ == "__main__":
    main()
