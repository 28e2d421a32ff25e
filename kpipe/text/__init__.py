"""Words, sentences and parts of speech, shared by every model."""
