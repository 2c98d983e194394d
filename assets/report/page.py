"""The report as one HTML page, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd

from assets.dispatch import wording
from assets.project import Project
from assets.report import charts
from assets.report.contents import SCORED_DAYS, WORST_FIRST, Section, read_sections
from assets.report.drawing import SIZE
from dbt_like_sql.atomic import replacing

REPORT_FILE = "report.html"
_NOTHING = "–"


def write_report(project: Project, path: Path) -> None:
    page = _render(project.folder.name, project.settings.timezone, read_sections(project))
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _render(title: str, timezone: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"amount": _amount, "percent": _percent, "local": _local, "parts": _parts}
    environment.tests["known"] = pd.notna
    environment.globals |= {"charts": charts, "wording": wording, "size": SIZE, "scored_days": SCORED_DAYS}
    counts = Counter(section.about["status"] for section in sections)
    return environment.get_template("report.html").render(
        title=title,
        timezone=timezone,
        sections=sections,
        counts={status: counts[status] for status in WORST_FIRST if counts[status]},
        issued_at=pd.Series([section.about["issued_at"] for section in sections]).max(),
        several_tracks=len({section.about["track"] for section in sections}) > 1,
    )


def _amount(value: float) -> str:
    return _NOTHING if pd.isna(value) else wording.amount(value)


def _percent(share: float, form: str = ".0%") -> str:
    return format(share, form) if np.isfinite(share) else _NOTHING


def _local(moment: pd.Timestamp, timezone: str, form: str = "%d %b %Y, %H:%M") -> str:
    return _NOTHING if pd.isna(moment) else moment.tz_convert(timezone).strftime(form)


def _parts(components: pd.DataFrame) -> dict[str, float]:
    """Each component's share of the variance, by name."""
    first = ["trend", "season"] if components["decomposition"].iloc[0].startswith("Stl") else []
    modes = [f"mode {number}" for number in range(1, len(components) - len(first))]
    return dict(zip([*first, *modes, "remainder"], components["variance_share"], strict=True))
