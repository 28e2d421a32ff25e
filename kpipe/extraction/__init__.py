"""From words to keyphrases: candidates, their scores, and the choice among them."""
