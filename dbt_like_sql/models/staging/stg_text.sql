select site, document_id, published_at, available_at, text, category, effective_from, effective_to, stored_at
from {{ source('raw_text') }}
