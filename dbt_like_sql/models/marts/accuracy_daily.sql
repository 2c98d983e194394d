with days as (
    select
        site, track, origin, local_date, backfilled, unit,
        min(model) as model,
        min(model_version) as model_version,
        arg_max(status, list_position(['ok', 'degraded', 'fallback'], status)) as status,
        count(*) as intervals,
        count(actual) as scored,
        favg(abs(actual)) as mean_load,
        favg(abs(error)) as mae,
        favg(error) as bias,
        favg(pinball) as pinball,
        avg((actual between q10 and q90)::integer) as cover80,
        favg(abs(baseline - actual)) as baseline_mae,
        favg(baseline_pinball) as baseline_pinball
    from {{ ref('forecast_vs_actual') }}
    group by site, track, origin, local_date, backfilled, unit
)

select
    *,
    100 * mae / nullif(mean_load, 0) as wape,
    100 * baseline_mae / nullif(mean_load, 0) as baseline_wape,
    1 - pinball / nullif(baseline_pinball, 0) as skill
from days
where scored > 0
