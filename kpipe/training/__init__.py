"""The training loop of every network, and its schedule."""
