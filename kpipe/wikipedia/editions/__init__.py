"""The Wikipedias that kpipe can clean: a `Wiki` for each language."""
