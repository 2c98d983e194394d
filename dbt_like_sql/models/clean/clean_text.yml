description: Each document once, as plain text. Forecasts read this.
grain: [document_id]
tests:
  not_seen_before_published: available_at >= published_at
