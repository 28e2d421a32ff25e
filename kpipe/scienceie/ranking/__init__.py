"""From the generator's scores to mentions: candidates, features, the ranker and the identifier."""
