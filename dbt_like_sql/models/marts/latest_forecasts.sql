select forecasts.*, timezone(sites.timezone, forecasts.time) as local_time, sites.unit
from (
    select *
    from {{ source('forecasts') }}
    qualify row_number() over (partition by site, track, time order by origin desc, revision desc) = 1
) as forecasts
left join {{ source('sites') }} as sites using (site)
