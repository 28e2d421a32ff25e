"""Running a transformer encoder over words."""
