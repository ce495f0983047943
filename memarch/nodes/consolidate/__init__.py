"""The state and nodes of the consolidation graph."""
