"""Sources -> the raw tables, which keep every version of every row with the time at which it became available."""
