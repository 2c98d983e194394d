-- Each forecast records its own view, so this cannot drift from what the model read.
with listed as (
    select
        site, track, origin, revision, issued_at, model,
        unnest(
            from_json(
                explanation -> 'documents',
                '[{"document_id": "VARCHAR", "bears_from": "TIMESTAMPTZ", "bears_until": "TIMESTAMPTZ",
                   "announced_change": "DOUBLE"}]'
            ),
            recursive := true
        )
    from {{ source('forecast_issues') }}
)

select listed.*, documents.published_at, documents.category, documents.text
from listed
left join (
    select distinct on (document_id) * from {{ ref('clean_text') }} order by document_id, available_at desc
) as documents using (document_id)
