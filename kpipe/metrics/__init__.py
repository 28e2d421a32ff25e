"""Measures of how good keyphrases are."""
