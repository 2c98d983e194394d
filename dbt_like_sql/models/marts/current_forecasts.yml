description: The forecast in force; the newest origin and revision of each site and track that still exists.
columns:
  local_time: The start of the interval on the site's clock. One hour repeats when the clocks go back.
