-- Converting a time to a zone is slow, so each is converted once, and not once a site.
with calendar as (
    select timezone, time, timezone(timezone, time)::date as local_date
    from (select distinct timezone, time from {{ source('clean_load') }} join {{ source('sites') }} using (site))
)

select
    site,
    local_date,
    count(*) as intervals,
    count(*) filter (quality = 'ok') as ok,
    count(*) filter (quality = 'gap') as gap,
    count(*) filter (quality = 'flagged') as flagged,
    count(*) filter (quality = 'false_zero') as false_zero,
    count(*) filter (quality = 'stuck') as stuck,
    count(*) filter (quality = 'spike') as spike,
    avg((quality = 'ok')::integer) as ok_share,
    max(load) filter (quality = 'ok') as peak_load,
    unit
from {{ source('clean_load') }}
join {{ source('sites') }} using (site)
join calendar using (timezone, time)
group by site, local_date, unit
