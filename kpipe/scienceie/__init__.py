"""Typed keyphrase mentions, after Liu, Kawahara and Li, "Scientific Keyphrase Extraction: Extracting
Candidates with Semi-supervised Data Augmentation" (2018).
"""
