select site, name, time, value, known, issued_at, available_at, batch, stored_at
from {{ source('raw_weather') }}

union all

select site, name, time, value, known, issued_at, available_at, batch, stored_at
from {{ source('raw_scada_inputs') }}
