description: Every version of every input; weather, plans, and the columns that came beside the load.
incremental: true
tests:
  measurements_are_not_known_ahead: known or coalesce(available_at >= time, false)
