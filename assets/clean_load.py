"""The asset `clean_load`, and the list of sites that comes with it."""

from collections.abc import Iterator

import dagster as dg

from assets.cleaning.refresh import refresh_clean_load
from assets.cleaning.tables import CLEAN_LOAD, SITES
from assets.previews import problems_check, table_metadata, table_spec
from assets.resource import ProjectResource
from forecasting.errors import InputError

_EVERY_SITE, _SCALE = "every_site_has_load", "no_jump_in_scale"


@dg.multi_asset(
    specs=[table_spec(table, deps=["stg_scada"], group_name="clean") for table in (CLEAN_LOAD, SITES)],
    check_specs=[
        dg.AssetCheckSpec(
            _EVERY_SITE, asset=CLEAN_LOAD.name, description="Each site is cleaned, and each group summed."
        ),
        dg.AssetCheckSpec(_SCALE, asset=CLEAN_LOAD.name, description="No meter has jumped in scale, as from kW to MW."),
    ],
)
def clean_load(project: ProjectResource) -> Iterator[dg.MaterializeResult]:
    lake = project.open().lake
    refreshed = refresh_clean_load(project.open())
    if not lake.row_count(CLEAN_LOAD.name):
        causes = refreshed.problems[:10] or ["Check only_sites and the aliases in wattcast.toml."]
        raise InputError("\n".join(["No site has readings.", *causes]))
    yield dg.MaterializeResult(
        asset_key=CLEAN_LOAD.name,
        metadata=table_metadata(lake, CLEAN_LOAD.name) | {"sites_cleaned": refreshed.sites_cleaned},
        check_results=[
            problems_check(CLEAN_LOAD.name, _EVERY_SITE, refreshed.problems),
            problems_check(CLEAN_LOAD.name, _SCALE, refreshed.scale_jumps),
        ],
    )
    yield dg.MaterializeResult(asset_key=SITES.name, metadata=table_metadata(lake, SITES.name))
