description: For every interval that was ever forecast, the row of the newest origin and revision.
incremental: true
grain: [site, track, time]
columns:
  local_time: The start of the interval on the site's clock. One hour repeats when the clocks go back.
  status:
    tests:
      - accepted_values: [ok, degraded, fallback]
tests:
  quantiles_are_finite_and_ordered: >-
    coalesce(isfinite(q10) and isfinite(q90) and q10 <= q20 and q20 <= q30 and q30 <= q40 and q40 <= q50
    and q50 <= q60 and q60 <= q70 and q70 <= q80 and q80 <= q90, false)
