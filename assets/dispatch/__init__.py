"""The nightly peak-shaving plans."""
