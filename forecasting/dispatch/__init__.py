"""Demand response: models of flexible equipment, and a plan that shaves a forecast's peak. Power is in MW."""
