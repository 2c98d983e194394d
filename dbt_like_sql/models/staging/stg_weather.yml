description: Every version of every input; weather, plans, and the columns that came beside the load.
incremental: true
columns:
  beside_load: Whether it came as a column of a load file, under its own name and in its own unit.
tests:
  measurements_are_not_known_ahead: known or coalesce(available_at >= time, false)
