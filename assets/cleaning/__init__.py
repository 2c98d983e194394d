"""Staged readings -> `clean_load`, today's best view of every site and group."""
