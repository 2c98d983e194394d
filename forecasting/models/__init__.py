"""Members that forecast, and what turns them into one calibrated forecast."""
