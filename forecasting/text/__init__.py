"""Notices and news as inputs: which documents bear on a forecast, and what their words say about the load."""
