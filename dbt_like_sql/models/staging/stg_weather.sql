select site, name, time, value, known, issued_at, available_at, batch, stored_at, false as beside_load
from {{ source('raw_weather') }}

union all

select site, name, time, value, known, issued_at, available_at, batch, stored_at, true as beside_load
from {{ source('raw_scada_inputs') }}
