description: Every document, for each time that it came into force.
columns:
  withdrawn_at: When its edit or cancellation arrived; null while it is in force. Later forecasts do not see it.
  withdrawal_stored_at: When that was stored, by the clock.
