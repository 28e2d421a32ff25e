"""Showing results: highlighted text, notebooks, reports and dataset cards."""
