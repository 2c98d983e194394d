with newest as (
    select site, track, origin, revision
    from {{ source('forecast_issues') }}
    qualify row_number() over (partition by site, track order by origin desc, revision desc) = 1
)

select forecasts.*, timezone(sites.timezone, forecasts.time) as local_time, sites.unit
from {{ source('forecasts') }} as forecasts
join newest using (site, track, origin, revision)
join {{ source('sites') }} as sites using (site)
where list_contains(sites.tracks, track)
order by site, track, time
