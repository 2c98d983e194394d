description: Every version of every input, at its own step, without impossible weather. Forecasts read this.
incremental: true
