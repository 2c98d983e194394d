"""A plan in words, for the terminal and the report alike."""

import pandas as pd

_ADVICE = "A plan is advice: nothing controls equipment."
_FIGURES = {"peak": "Peak, MW", "variance": "Variance, MW²", "cost": "Cost", "comfort": "Comfort"}


def amount(value: float) -> str:
    """Four digits, or all those before the point."""
    return f"{value:,.0f}" if abs(value) >= 999.95 or not value else f"{value:#.4g}"


def action_lines(actions: pd.DataFrame, timezone: str) -> pd.DataFrame:
    """Set points change every interval, so each unbroken run of raises is one line."""
    raises = actions[actions["raise_celsius"].notna()]
    runs = raises.groupby((raises["starts_at"] != raises["ends_at"].shift()).cumsum())
    episodes = runs.agg({"equipment": "first", "starts_at": "min", "ends_at": "max", "raise_celsius": "max"})
    actions = pd.concat([actions.drop(raises.index), episodes]).sort_values(["starts_at", "equipment"])
    start, end = (actions[edge].dt.tz_convert(timezone).dt.strftime("%H:%M") for edge in ("starts_at", "ends_at"))
    what = [_instruction(action) for _, action in actions.iterrows()]
    return pd.DataFrame({"from": start, "to": end, "equipment": actions["equipment"], "action": what})


def changes(summary: pd.Series) -> pd.DataFrame:
    """Each figure that the plan has, before and after."""
    rows = [
        (label, amount(before), amount(after), f"{(after - before) / abs(before):+.1%}" if before else "")
        for name, label in _FIGURES.items()
        for before, after in [summary[[f"{name}_before", f"{name}_after"]]]
        if pd.notna(before)
    ]
    return pd.DataFrame(rows, columns=["expected", "before", "after", "change"])


def assurance(summary: pd.Series) -> str:
    gaps = {summary["objective"]: summary["solver_gap"], "variance at that peak": summary["variance_gap"]}
    proofs = [
        f"The {name} is {distance}the lowest possible."
        for name, gap in gaps.items()
        for distance in ["" if gap < 5e-5 else f"within {gap:.2%} of "]
        if gap < 1
    ]
    return f"{' '.join(proofs) or 'Time ran out before anything was proven.'} {_ADVICE}"


def _instruction(action: pd.Series) -> str:
    if pd.notna(action["turndown_mw"]):
        return f"turn down by {action['turndown_mw']:.3g} MW"
    if pd.notna(action["raise_celsius"]):
        return f"raise set points by up to {action['raise_celsius']:.2g} °C"
    delay = action["delay_minutes"]
    return f"start heat, {delay:g} min later than planned" if delay else "start heat as planned"
