"""Distances and alignments over packed collections: grouping, chunks and threads."""
