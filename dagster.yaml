# Read by `dagster dev` when DAGSTER_HOME is not set. A project has its own, in its folder `dagster`.
telemetry:
  enabled: false
nux:
  enabled: false
