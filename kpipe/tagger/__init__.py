"""The BiLSTM tagger: taught by a labeller, and run without BERT, spaCy or torch."""
