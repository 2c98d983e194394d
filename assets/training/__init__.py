"""From features to champions. Each stage stores its result by site, recipe and cut-off, and the next reads it."""
