"""Plumbing: threads and processes, progress bars, downloads, atomic writes and hashing."""
