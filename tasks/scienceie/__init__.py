"""The stages of a ScienceIE system: its inputs, G, Q with each augmentation round, and C."""
