"""The state and nodes of the turn graph."""
