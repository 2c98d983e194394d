"""Dagster's home in a project's folder."""

from pathlib import Path

from dbt_like_sql.atomic import replacing

_SETTINGS = """\
# Dagster's instance settings. Wattcast writes this file once: change it freely, for instance to use PostgreSQL.
telemetry:
  enabled: false
nux:
  enabled: false
retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
      success: 90
run_monitoring:
  enabled: true
  # A hung run would hold the project's lock for ever.
  max_runtime_seconds: 43200
"""


def prepare_home(project_folder: Path) -> Path:
    home = project_folder / "dagster"
    if not (settings := home / "dagster.yaml").exists():
        with replacing(settings) as draft:
            draft.write_text(_SETTINGS)
    return home
