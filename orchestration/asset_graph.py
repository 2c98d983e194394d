"""Find the assets and checks of the `assets` package, so that a new one needs no registration."""

import importlib
import pkgutil
from datetime import date

import dagster as dg

import assets
from assets.nightly.forecasts import forecasts_asset
from assets.project import Project
from orchestration.heartbeat import heartbeat_asset

_CATALOG = dg.AssetKey("catalog")


def find_assets(project: Project, first_day: date) -> list[dg.AssetsDefinition]:
    """Those defined at a module's top level, and those that its `build_assets(project)` returns."""
    # Today's partition exists from its first minute on, which is what `end_offset` is for.
    days = dg.DailyPartitionsDefinition(start_date=str(first_day), timezone=project.settings.timezone, end_offset=1)
    found = [forecasts_asset(days)]
    for info in pkgutil.walk_packages(assets.__path__, f"{assets.__name__}."):
        if info.name.rpartition(".")[2].startswith("_"):
            continue
        module = importlib.import_module(info.name)
        found += [value for value in vars(module).values() if isinstance(value, dg.AssetsDefinition)]
        if hasattr(module, "build_assets"):
            found += module.build_assets(project)
    found = list({id(definition): definition for definition in found}.values())
    found = _with_catalog_last(found)
    return [*found, heartbeat_asset(_last_assets(found))]


def _with_catalog_last(found: list[dg.AssetsDefinition]) -> list[dg.AssetsDefinition]:
    """The catalog shows the lake as it is, so it follows every asset that does not itself follow the catalog."""
    specs = [spec for definition in found for spec in definition.specs]
    later = {_CATALOG}
    while more := {spec.key for spec in specs if any(dep.asset_key in later for dep in spec.deps)} - later:
        later |= more
    [catalog] = [spec for spec in specs if spec.key == _CATALOG]
    earlier = {spec.key for spec in specs} - later - {dep.asset_key for dep in catalog.deps}
    return [
        one.map_asset_specs(lambda spec: spec.merge_attributes(deps=sorted(earlier))) if _CATALOG in one.keys else one
        for one in found
    ]


def _last_assets(found: list[dg.AssetsDefinition]) -> set[dg.AssetKey]:
    specs = [spec for definition in found for spec in definition.specs]
    return {spec.key for spec in specs} - {dep.asset_key for spec in specs for dep in spec.deps}
