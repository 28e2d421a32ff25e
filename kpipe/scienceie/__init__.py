"""Typed keyphrase mentions, after Liu, Kawahara and Li, "Scientific Keyphrase Extraction: Extracting
Candidates with Semi-supervised Data Augmentation" (2018).

`data` reads a corpus and analyses its texts. `generator` has the networks that propose spans (the paper's
G). `ranking` adds candidates by rules (R), and has the ranker that picks and types them (C) and the
identifier that filters proposals in unlabelled text (Q). Each imports only those before it. `system` is
the trained model, and flows/algorithm_1.py trains one.
"""
