select
    meters.site,
    raw.meter,
    raw.time,
    raw.reading * meters.factor as reading,
    raw.flagged or meters.excluded as flagged,
    raw.available_at,
    raw.batch,
    raw.stored_at
from {{ source('raw_scada') }} as raw
join {{ source('meters') }} as meters
    on raw.meter = meters.meter and raw.time >= meters.valid_from and raw.time < meters.valid_to
