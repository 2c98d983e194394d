select
    site, document_id, published_at, available_at, text, category, effective_from, effective_to, batch, stored_at,
    lead(available_at) over versions as withdrawn_at,
    lead(stored_at) over versions as withdrawal_stored_at
from {{ source('raw_text') }}
window versions as (partition by document_id order by batch)
qualify not withdrawn
