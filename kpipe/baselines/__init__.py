"""Keyphrase models that need no encoder and no training."""
