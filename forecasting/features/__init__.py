"""Model inputs: building them, scoring them against the load, and thinning them out."""
