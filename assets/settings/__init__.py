"""The schema of wattcast.toml, one module a section."""
