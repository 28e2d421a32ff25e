"""Self-labelling: keyphrases from a pretrained encoder, with no training."""
