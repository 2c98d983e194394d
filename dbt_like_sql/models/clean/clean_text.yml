description: Each document as plain text; once, unless it was withdrawn and came back. Forecasts read this.
grain: [document_id, batch]
tests:
  not_seen_before_published: available_at >= published_at
