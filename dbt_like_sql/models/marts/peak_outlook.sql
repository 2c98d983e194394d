select
    site,
    track,
    origin,
    local_time::date as local_date,
    first(time order by q50 desc, time) as peak_time,
    first(local_time order by q50 desc, time) as peak_local_time,
    max(q50) as peak_q50,
    max(q90) as peak_q90,
    sites.contracted_peak,
    max(q90) > sites.contracted_peak as may_breach,
    sites.unit,
    arg_max(status, list_position(['ok', 'degraded', 'fallback'], status)) as status
from {{ ref('current_forecasts') }}
left join {{ source('sites') }} as sites using (site)
group by site, track, origin, local_date, sites.contracted_peak, sites.unit
order by site, track, local_date
