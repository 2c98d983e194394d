"""Issuing forecasts, and watching over them."""
