"""Rebuilds and measures Toots's model. See docs/toots.md."""
