"""What a system learns from: a brat corpus, unlabelled text, and knowledge from outside them."""
