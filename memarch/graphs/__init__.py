"""The edges of each graph."""
