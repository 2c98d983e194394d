description: How each forecast did on each local day that has actuals, against the naive baseline.
materialized: table
incremental: true
grain: [site, track, origin, local_date]
columns:
  status: The worst status among the day's intervals.
  intervals: How many intervals of the day were forecast.
  scored: How many of them have an actual. Weight by this to combine days.
  mean_load: The mean size of the actuals, in the site's unit.
  mae: The mean absolute error of the median, in the site's unit.
  bias: The mean error of the median; positive when it was too high.
  cover80: The share of actuals between q10 and q90. It should be near 0.8.
  baseline_mae: The naive baseline's mean absolute error.
  wape: The mean absolute error in percent of mean_load.
  baseline_wape: The same for the naive baseline.
  skill: The share of the baseline's pinball loss that the forecast saved; negative when it was worse.
tests:
  losses_are_not_negative: mae >= 0 and pinball >= -1e-9
