"""Load forecasting as a plain library: frames and arrays in, frames and arrays out."""
