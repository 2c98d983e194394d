# For `WATTCAST_PROJECT=FOLDER dagster dev -w workspace.yaml`. `wattcast up` needs neither.
load_from:
  - python_module:
      module_name: orchestration.definitions
      location_name: wattcast
