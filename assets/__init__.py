"""Thin Dagster assets over the `forecasting` library, and the project that they work in."""
