"""What several languages have in common: patterns for words, families of grammars, and scorers."""
