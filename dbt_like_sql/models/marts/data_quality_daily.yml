description: How many intervals of each local day are good, and what is wrong with the others.
materialized: table
incremental: true
grain: [site, local_date]
columns:
  local_date: The day on the site's calendar.
  intervals: The day's intervals between the site's first and last reading. Clock changes make it vary.
  ok: Good readings.
  gap: Intervals without a reading.
  flagged: Readings that the source or an excluded period marks as bad.
  false_zero: Zeros from a meter that was not measuring.
  stuck: Repeats from a meter that had frozen.
  spike: Glitches, or outliers under the iqr and three-sigma rules.
  ok_share: The good intervals' share, from 0 to 1.
  peak_load: The highest good reading, in the site's unit.
tests:
  every_interval_is_counted: ok + gap + flagged + false_zero + stuck + spike = intervals
