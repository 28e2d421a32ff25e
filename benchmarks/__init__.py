"""Measurements of kpipe beside its peers, and trials that are too slow for the tests."""
