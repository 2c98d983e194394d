description: The peak of each local day that the forecast in force covers.
grain: [site, track, local_date]
columns:
  local_date: The day on the site's calendar.
  peak_time: The start of the interval with the highest median.
  peak_local_time: The same on the site's clock.
  peak_q50: The day's highest median, in the site's unit.
  peak_q90: The day's highest q90. The day's real peak exceeds it more often than one time in ten.
  may_breach: Whether peak_q90 is above the contracted peak; null without one.
  status: The worst status among the day's intervals.
