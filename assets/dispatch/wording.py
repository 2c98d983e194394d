"""A plan in words, for the terminal and the report alike."""

import pandas as pd

_FIGURES = {
    "peak": ("Peak, MW", "{:,.4g}"),
    "variance": ("Variance, MW²", "{:,.4g}"),
    "cost": ("Cost", "{:,.0f}"),
    "comfort": ("Comfort", "{:.3f}"),
}


def action_lines(actions: pd.DataFrame, timezone: str) -> pd.DataFrame:
    start, end = (actions[edge].dt.tz_convert(timezone).dt.strftime("%H:%M") for edge in ("starts_at", "ends_at"))
    what = [_instruction(action) for _, action in actions.iterrows()]
    return pd.DataFrame({"from": start, "to": end, "equipment": actions["equipment"], "action": what})


def changes(summary: pd.Series) -> pd.DataFrame:
    """Each figure that the plan has, before and after."""
    rows = [
        (label, form.format(before), form.format(after), f"{(after - before) / abs(before):+.1%}" if before else "")
        for name, (label, form) in _FIGURES.items()
        for before, after in [summary[[f"{name}_before", f"{name}_after"]]]
        if pd.notna(before)
    ]
    return pd.DataFrame(rows, columns=["expected", "before", "after", "change"])


def assurance(summary: pd.Series) -> str:
    gap = summary["solver_gap"]
    distance = "is the lowest possible" if gap < 5e-5 else f"is within {gap:.2%} of the lowest possible"
    proof = f"The {summary['objective']} {distance}" if gap < 1 else "Time ran out before anything was proven"
    return f"{proof}. A plan is advice: nothing controls equipment."


def _instruction(action: pd.Series) -> str:
    if pd.notna(action["turndown_mw"]):
        return f"turn down by {action['turndown_mw']:.3g} MW"
    if pd.notna(action["raise_celsius"]):
        return f"raise set points by {action['raise_celsius']:.2g} °C"
    delay = action["delay_minutes"]
    return f"start heat, {delay:g} min later than planned" if delay else "start heat as planned"
