description: Every version of every reading, under its site's name and in its site's unit.
incremental: true
columns:
  reading: The value as received, times the meter's multiplier.
  flagged: Whether the source, or an excluded period, marks it as bad.
  available_at:
    tests: [not_null]
