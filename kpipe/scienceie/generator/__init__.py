"""The generator (the paper's G): a network that gives each span a probability of each type."""
