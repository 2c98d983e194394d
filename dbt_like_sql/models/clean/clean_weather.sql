-- Stations write codes such as -999 for a missing value. Nothing on Earth lies outside these bounds.
select *
from {{ ref('stg_weather') }}
where isfinite(value) and case
    when beside_load then true  -- its "temperature" may be a furnace's
    when name in ('temperature', 'temperature_max', 'temperature_min') then value between -95 and 65
    when name in ('humidity', 'cloud_cover') then value between 0 and 105
    when name = 'wind_speed' then value between 0 and 120
    when name in ('radiation', 'precipitation') then value >= -50
    else true
end
