"""The state and nodes of the task graph."""
