"""The HTML report: what it shows, how that is drawn, and the asset that writes it."""
