"""Dagster definitions and the `wattcast` command."""
