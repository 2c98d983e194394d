-- Runs of blanks and control characters mean nothing, and upset tokenisers and terminals.
select * replace (trim(regexp_replace(text, '[ \t\x00-\x08\x0b-\x1f\x7f]+', ' ', 'g')) as text)
from {{ ref('stg_text') }}
