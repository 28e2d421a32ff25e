"""Building a corpus out of core: choosing its texts, and joining them to their labels."""
