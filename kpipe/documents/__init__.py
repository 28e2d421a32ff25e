"""Users' own documents: reading them, and writing out their keyphrases."""
