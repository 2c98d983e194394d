description: Each forecast as it stood at its cut-off, beside what happened and what the naive baseline said.
incremental: true
grain: [site, track, origin, time]
columns:
  time: The start of the interval that is forecast.
  local_time: The same on the site's clock. One hour repeats when the clocks go back.
  local_date: The day on the site's calendar.
  actual: The load at the forecast's step. Null unless every reading in the step is there and good.
  baseline: The median of the naive baseline, from the same origin and data.
  error: The median less the actual; positive when the forecast was too high.
  pinball: The mean pinball loss over the nine deciles, in the site's unit.
  baseline_pinball: The same for the naive baseline.
