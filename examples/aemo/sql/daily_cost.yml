description: Each region's energy by local day, and what it cost on the spot market.
materialized: table
incremental: true
grain: [site, local_date]
columns:
  local_date: The day on the region's calendar.
  energy_mwh: The energy used, in MWh.
  price_per_mwh: The regional reference price, weighted by demand, in Australian dollars per MWh.
