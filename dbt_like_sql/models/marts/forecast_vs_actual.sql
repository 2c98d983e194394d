-- A backfill counts only for an origin that had no forecast by its cut-off.
with issued as not materialized (
    select *
    from {{ source('forecasts') }}
    qualify row_number() over (partition by site, track, origin, time order by backfilled, revision desc) = 1
),

-- A step may hold many readings. Joining on the hour first spares comparing every reading with every step.
hours as (
    select site, time, time_end, unnest(range(epoch_ms(time) // 3600000, (epoch_ms(time_end) - 1) // 3600000 + 1)) as hour
    from (select distinct site, time, time_end from {{ source('forecasts') }})
),

readings as (
    select
        hours.site,
        hours.time,
        hours.time_end,
        sum(clean.load) as total,
        avg(clean.load) as mean,
        bool_and(clean.quality = 'ok') as all_good,
        epoch(min(clean.time)) - epoch(hours.time) as first_seconds,
        epoch(hours.time_end) - epoch(max(clean.time)) as last_seconds
    from hours
    join {{ source('clean_load') }} as clean
        on clean.site = hours.site and epoch_ms(clean.time) // 3600000 = hours.hour
    where clean.time >= hours.time and clean.time < hours.time_end
    group by hours.site, hours.time, hours.time_end
),

paired as (
    select
        issued.*,
        timezone(sites.timezone, issued.time) as local_time,
        sites.unit,
        case
            when all_good and first_seconds < 0.9 * sites.step_seconds and last_seconds < 1.5 * sites.step_seconds
            -- DuckDB 1.x cannot read a stored view that calls if().
            then case when sites.is_energy then total else mean end
        end as actual
    from issued
    left join readings using (site, time, time_end)
    left join {{ source('sites') }} as sites using (site)
)

select
    site, track, origin, revision, time, local_time, local_time::date as local_date, unit, actual,
    own.q10, own.q20, own.q30, own.q40, own.q50, own.q60, own.q70, own.q80, own.q90,
    naive.q50 as baseline,
    own.q50 - actual as error,
    -- The pinball loss of level p is (|e| + (2p - 1) e) / 2, where e is the actual less the quantile.
    (
        abs(actual - own.q10) + abs(actual - own.q20) + abs(actual - own.q30) + abs(actual - own.q40)
        + abs(actual - own.q50) + abs(actual - own.q60) + abs(actual - own.q70) + abs(actual - own.q80)
        + abs(actual - own.q90) - 0.8 * (own.q90 - own.q10) - 0.6 * (own.q80 - own.q20)
        - 0.4 * (own.q70 - own.q30) - 0.2 * (own.q60 - own.q40)
    ) / 18 as pinball,
    (
        abs(actual - naive.q10) + abs(actual - naive.q20) + abs(actual - naive.q30) + abs(actual - naive.q40)
        + abs(actual - naive.q50) + abs(actual - naive.q60) + abs(actual - naive.q70) + abs(actual - naive.q80)
        + abs(actual - naive.q90) - 0.8 * (naive.q90 - naive.q10) - 0.6 * (naive.q80 - naive.q20)
        - 0.4 * (naive.q70 - naive.q30) - 0.2 * (naive.q60 - naive.q40)
    ) / 18 as baseline_pinball,
    model, model_version, status, reason, backfilled
from paired as own
left join {{ source('baseline_forecasts') }} as naive using (site, track, origin, revision, time)
