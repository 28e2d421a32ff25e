"""Fitting a scorer to texts with gold keyphrases."""
