"""The stages of training a ScienceIE system. flows/algorithm_1.py puts them in order."""
