select
    site,
    timezone(sites.timezone, time)::date as local_date,
    sum(clean.load * sites.step_seconds / 3600) as energy_mwh,
    sum(clean.load * price.value) / nullif(sum(clean.load), 0) as price_per_mwh
from {{ source('clean_load') }} as clean
join {{ source('sites') }} as sites using (site)
join (
    select site, time, arg_max(value, batch) as value
    from {{ ref('clean_weather') }}
    where name = 'RRP'
    group by site, time
) as price using (site, time)
group by site, local_date
