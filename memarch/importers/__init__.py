"""Readers of transcript files, one for each format."""
