"""Which site a row of weather or a notice means."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection

import pandas as pd

from forecasting.sources.names import listed


def with_known_sites(rows: pd.DataFrame, names: Collection[str], source: str) -> tuple[pd.DataFrame, list[str]]:
    """`rows` with each site spelled as in `names`, and a message for those that fit none of them, or several."""
    alike = defaultdict(list)
    for name in sorted(names):
        alike[_folded(name)].append(name)
    fits = {label: alike[_folded(label)] for label in rows["site"].dropna().unique() if label not in names}
    problems = [
        f"{source}: the site {label!r} could be any of {listed(found)}, so its rows are not used. Spell it as one."
        for label, found in fits.items()
        if len(found) > 1
    ]
    if unknown := [label for label, found in fits.items() if not found]:
        problems.append(
            f"{source}: no site is named {listed(unknown)}, so those rows are not used. "
            f"Choose from: {listed(sorted(names))}."
        )
    if meant := {label: found[0] for label, found in fits.items() if len(found) == 1}:
        rows = rows.assign(site=rows["site"].astype("str").replace(meant))
    return rows, problems


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
